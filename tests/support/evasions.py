"""Ways to disguise a spam message that leave it the same to its reader. Each takes its bytes and some good words."""

import re
from email import message_from_bytes
from email.header import Header
from email.mime.multipart import MIMEMultipart
from email.mime.text import MIMEText
from html import escape

from classifier.decoding import decode
from classifier.parsing import parse

_TEXT_IN_HTML = re.compile(
    r"(<(?:style|script).*?</(?:style|script)>|<[^>]*>|&#?\w+;|https?://\S+)|[A-Za-z]+", re.S | re.I
)
_CYRILLIC = str.maketrans("aceopxyACEHKMOPTX", "асеорхуАСЕНКМОРТХ")
HIDING_STYLES = ["display:none", "font-size:0", "color:#ffffff", "visibility:hidden", "opacity:0"]


def hidden_text(raw, filler):
    style = HIDING_STYLES[len(raw) % len(HIDING_STYLES)]
    hidden = f'<div style="background:#ffffff;{style}">{escape(filler)}</div>'
    return _rebuilt(raw, MIMEText(hidden + _as_html(raw), "html", "utf-8"))


def zero_width(raw, filler):
    return _respelled(raw, "\u200b".join)


def look_alikes(raw, filler):
    return _respelled(raw, lambda word: word.translate(_CYRILLIC))


def decoy_part(raw, filler):
    parts = [MIMEText(filler, "plain", "utf-8"), MIMEText(_as_html(raw), "html", "utf-8")]
    return _rebuilt(raw, MIMEMultipart("alternative", _subparts=parts))


def good_words(raw, filler):
    source, subtype = _source(raw)
    return _rebuilt(raw, MIMEText(f"{source}\n\n{escape(filler) if subtype == 'html' else filler}", subtype, "utf-8"))


EVASIONS = [hidden_text, zero_width, look_alikes, decoy_part, good_words]


def _source(raw):
    parts = [part for part in message_from_bytes(raw).walk() if part.get_content_type() == "text/html"]
    if parts:
        return decode(parts[-1].get_payload(decode=True), parts[-1].get_content_charset() or ""), "html"
    return parse(raw).text, "plain"


def _as_html(raw):
    source, subtype = _source(raw)
    return source if subtype == "html" else f"<pre>{escape(source)}</pre>"


def _respelled(raw, change):
    def respell(text):
        return _TEXT_IN_HTML.sub(lambda match: match[1] or change(match[0]), text)

    source, subtype = _source(raw)
    return _rebuilt(raw, MIMEText(respell(source), subtype, "utf-8"), respell(parse(raw).subject))


def _rebuilt(raw, body, subject=None):
    """The old headers over a new body."""
    dropped = rb"content-[\w-]+|mime-version" + (rb"|subject" if subject else b"")
    head = raw.replace(b"\r\n", b"\n").partition(b"\n\n")[0] + b"\n"
    head = re.sub(rb"(?im)^(?:" + dropped + rb"):.*\n(?:[ \t].*\n)*", b"", head)
    if subject:
        body["Subject"] = Header(subject, "utf-8")
    return head + body.as_bytes()
