"""A message as a set of hashed features, in several views that are weighed separately."""

import re
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from classifier.disguises import without_accents
from classifier.parsing import Mail
from classifier.phrasing import is_first
from classifier.wording import Wording

Ids = NDArray[np.int32]


class Features(NamedTuple):
    ids: Ids  # ascending, without repeats
    sections: NDArray[np.uint8]  # of the text, in which each first occurs
    text: bytes  # subject and body, folded. Its runs would take eight times the memory
    ends: NDArray[np.intp]  # of the text's sections but the last, in bytes


class View(NamedTuple):
    start: int
    bits: int
    gain: float  # the length of this view's vector

    @property
    def end(self) -> int:
        return self.start + (1 << self.bits)


WORDS = View(0, 17, 0.7)  # runs of letters
TOKENS = View(WORDS.end, 17, 1.0)  # whatever stands between spaces
TEXT = View(TOKENS.end, 18, 1.0)
LEAD = View(TEXT.end, 16, 0.5)  # the first lines, which appended filler cannot dilute
SUBJECT = View(LEAD.end, 15, 0.5)
MARKUP = View(SUBJECT.end, 16, 0.35)
AUTHOR = View(MARKUP.end, 16, 1.0)  # who wrote it, and with what
ROUTE = View(AUTHOR.end, 17, 1.0)  # how it came
VIEWS = (WORDS, TOKENS, TEXT, LEAD, SUBJECT, MARKUP, AUTHOR, ROUTE)
SIZE = ROUTE.end
EDGES = np.array([*(view.start for view in VIEWS), SIZE], np.int32)
GAINS = np.array([view.gain for view in VIEWS], np.float32)
TEXT_CHARS, LEAD_CHARS = 3000, 400
FOLDED_BYTES = 8000
SECTION_ENDS = (150, 400, 1000)  # in characters of the body; the fourth section is the rest
SECTIONS = len(SECTION_ENDS) + 1

# Only these are read: others may carry another filter's verdict, a mail app's status or the date.
_HEADERS = {
    AUTHOR: {
        *("from", "reply-to", "organization", "message-id", "in-reply-to", "references"),
        *("x-mailer", "user-agent", "x-mimeole", "x-priority", "x-msmail-priority", "importance"),
        *("mime-version", "content-type", "content-transfer-encoding"),
    },
    ROUTE: {"received", "return-path", "errors-to", "sender", "list-id", "list-unsubscribe", "to", "cc"},
}
_MAX_HEADERS = 20  # in each view
_WIDE_PUNCTUATION = re.compile("[¡«»¿\u2010-\u2027\u3001-\u3011]")
_SAME_DIGIT = bytes.maketrans(b"123456789", b"000000000")  # digits mostly tell the date
_SPREAD = np.uint32(0x9E3779B1)
_IN_TOKEN = np.arange(256) != ord(" ")
_IN_WORD = np.array([byte > 127 or chr(byte).isalpha() for byte in range(256)])
_SIGNS = np.array([chr(byte) in "$%!" for byte in range(256)])
_MAX_BYTES = 2**15
# A polynomial hash: differences of one running sum give every word's, and the inverse takes its position out again.
_POWERS, _INVERSES = (
    np.full(_MAX_BYTES, base, np.uint32).cumprod(dtype=np.uint32) for base in (0x01000193, pow(0x01000193, -1, 2**32))
)


def extract(mail: Mail, wording: Wording) -> Features:
    text = without_accents(f"{wording.subject} {wording.body}")
    ends = np.array([len(text[: len(wording.subject) + 1 + end].encode()) for end in SECTION_ENDS])
    # Each id is sorted with its section as a last digit, so that the first of equal ids has the earliest.
    keys = [ids * SECTIONS + ends.searchsorted(at, "right").astype(np.int32) for ids, at in _words(text)]
    for view, chars in ((TEXT, TEXT_CHARS), (LEAD, LEAD_CHARS)):
        keys.append(grams(text[:chars], view) * SECTIONS)
        for end in ends:
            keys[-1][end:] += 1
    keys += [
        grams(f" {without_accents(wording.subject[:200])} ", SUBJECT) * SECTIONS,
        grams(" ".join(mail.links[:100])[:1000] + mail.markup, MARKUP) * SECTIONS,
        grams("\n".join([*(line for _, line in header_lines(mail, AUTHOR)), *mail.parts[:10]]), AUTHOR) * SECTIONS,
        grams("\n".join([line for _, line in header_lines(mail, ROUTE)]), ROUTE) * SECTIONS,
    ]
    return Features(*_distinct(np.concatenate(keys)), folded(text), ends)


def folded(text: str) -> bytes:
    return text.encode()[:FOLDED_BYTES].lower().translate(_SAME_DIGIT)


def grams(text: str, view: View) -> Ids:
    """Every run of four bytes, in order, hashed into the view's range."""
    data = text.encode().translate(_SAME_DIGIT)
    return _placed(np.ndarray(max(len(data) - 3, 0), "<u4", data, strides=(1,)), view)


def header_lines(mail: Mail, view: View) -> list[tuple[str, str]]:
    """Each header's name, and what is read of it."""
    names = _HEADERS[view]
    return [
        (name, value.rpartition(";")[0][:200] if name == "received" else f"{name}:{value[:200]}")
        for name, value in mail.headers
        if name in names
    ][:_MAX_HEADERS]


def _words(text: str) -> list[tuple[Ids, NDArray[np.intp]]]:
    """Tokens, words and signs, with where each starts."""
    text = text.lower() if text.isascii() else _WIDE_PUNCTUATION.sub("'", text.lower())
    data = np.frombuffer(b" %s " % text.encode()[: _MAX_BYTES - 2].translate(_SAME_DIGIT), np.uint8)
    sums = (data * _POWERS[: len(data)]).cumsum(dtype=np.uint32)
    codes = data.astype(np.intp)
    found = []
    for member, view in ((_IN_TOKEN, TOKENS), (_IN_WORD, WORDS), (_SIGNS, WORDS)):
        inside = member.take(codes)
        edges = (inside[1:] != inside[:-1]).nonzero()[0]
        before, last = edges[::2], edges[1::2]
        found.append((_placed((sums.take(last) - sums.take(before)) * _INVERSES.take(before), view), before))
    return found


def _placed(hashes: NDArray[np.uint32], view: View) -> Ids:
    return ((hashes * _SPREAD) >> (32 - view.bits)).view(np.int32) + view.start


def _distinct(keys: Ids) -> tuple[Ids, NDArray[np.uint8]]:
    keys.sort()
    ids = keys // SECTIONS
    kept = is_first(ids).nonzero()[0]
    return ids.take(kept), (keys.take(kept) & (SECTIONS - 1)).astype(np.uint8)
