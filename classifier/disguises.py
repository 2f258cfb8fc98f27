"""Text as a reader takes it in: without invisible characters, look-alike letters or other filters' tags."""

import re
import unicodedata

_INVISIBLE = re.compile(
    "[\xad\u034f\u061c\u115f\u1160\u180e\u200b-\u200f\u202a-\u202e\u2060-\u206f\u3164\ufe00-\ufe0f\ufeff"
    "\U000e0000-\U000e01ef]"
)
_ACCENTS = re.compile("[\u0300-\u036f]")
_FOREIGN = "[\u0131\u0250-\u02af\u0370-\u058f\u1d00-\u1d2b]"
_HAS_FOREIGN = re.compile(_FOREIGN)
_WORD = re.compile(r"[^\W\d_]+")
_LOOK_ALIKES = str.maketrans(
    "аеорсухіјѕԁһԛԝӏкмтпгьүѵАВЕКМНОРСТУХІЈЅԚԜӀαεικνορτυχγηωΑΒΕΖΗΙΚΜΝΟΡΤΥΧıɑɡɩոօսհᴀʙᴄᴅᴇɢʜɪᴊᴋʟᴍɴᴏᴘʀᴛᴜᴠᴡʏᴢ",
    "aeopcyxijsdhqwlkmtnrbyvABEKMHOPCTYXIJSQWIaeikvoptuxynwABEZHIKMNOPTYXiaginouhabcdeghijklmnoprtuvwyz",
)
_VERDICT = r"(?:(?:possibl[ey]|probabl[ey]|suspected|likely) )?(?:spam|spamweb|junk|bulk|phish|phishing|quarantined?)"
_SUBJECT_TAG = re.compile(
    rf"[\[{{(][ !*]{{0,5}}{_VERDICT}\b[^\[\]{{}}()]{{0,30}}[\]}})]:?"  # [SPAM], {Spam?}, [spam 7.5]
    rf"|[*+]{{1,9}} ?{_VERDICT}\b[^*+]{{0,12}}[*+]{{1,9}}(?: ?\([\d./ ]+\))?"  # *** SPAM ***
    rf"|^{_VERDICT}:",
    re.IGNORECASE,
)


def unmask(text: str) -> str:
    """On one line, with single spaces."""
    if not text.isascii():
        text = unicodedata.normalize("NFKC", _INVISIBLE.sub("", text))
        if _HAS_FOREIGN.search(text):
            text = _WORD.sub(_latin_if_it_can_be, text)
    return " ".join(text.split())


def without_accents(text: str) -> str:
    if text.isascii():
        return text
    return unicodedata.normalize("NFC", _ACCENTS.sub("", unicodedata.normalize("NFD", text)))


def untagged(subject: str) -> str:
    return " ".join(_SUBJECT_TAG.sub(" ", subject).split())


def _latin_if_it_can_be(word: re.Match[str]) -> str:
    """A word with a letter that resembles no Latin one really is Greek or Cyrillic, and stays."""
    folded = word[0].translate(_LOOK_ALIKES)
    return word[0] if _HAS_FOREIGN.search(folded) else folded
