"""A message as the filter reads it. Any bytes give a result."""

import hashlib
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from email.message import Message
from email.parser import BytesParser
from email.policy import Compat32
from email.utils import parsedate_to_datetime

from classifier.addresses import sole_address
from classifier.decoding import decode, decode_words, unfold
from classifier.html import Page, read_html

MAX_MESSAGE_BYTES = 50 * 2**20
MAX_HEADER_CHARS = 4_000
MAX_TEXT_CHARS = 100_000

_URL = re.compile(r"https?://[^\s<>\"]+", re.IGNORECASE)
_BLANK_LINE = re.compile(rb"(?:^|\n)\n")
# Servers and mail apps add and rewrite other headers as a message travels between folders and files.
_IDENTITY_HEADERS = ("from", "sender", "reply-to", "to", "cc", "subject", "date", "message-id", "content-type")


@dataclass(frozen=True, slots=True)
class Mail:
    digest: str  # names the message by its content, wherever it is stored
    headers: tuple[tuple[str, str], ...]  # lower-case name, decoded value
    sender: str  # the address in From; "" unless there is exactly one
    text: str  # what the recipient sees
    markup: str  # HTML tags, without the text between them
    links: tuple[str, ...]
    parts: tuple[str, ...]  # the type, charset and file name of each MIME part

    def header(self, name: str) -> str:
        return next((value for key, value in self.headers if key == name), "")

    @property
    def subject(self) -> str:
        return self.header("subject")

    @property
    def date(self) -> datetime | None:
        """When the last server took it in, or failing that, when it claims to have been sent."""
        for stamp in (self.header("received").rpartition(";")[2], self.header("date")):
            with suppress(ValueError, OverflowError):
                date = parsedate_to_datetime(stamp)
                return date.replace(tzinfo=date.tzinfo or UTC).astimezone(UTC)
        return None


class _Bounded(Compat32):
    """The forgiving policy, with plain strings for headers, cut short because parameters parse in quadratic time."""

    def header_fetch_parse(self, name: str, value: str) -> str:
        return unfold(value[:MAX_HEADER_CHARS])


_PARSER = BytesParser(policy=_Bounded())


def parse(raw: bytes) -> Mail:
    raw = normalise(raw)
    root = mime_tree(raw)
    headers = [(name.lower(), value) for name, value in root.items()]
    pages = [_read(part) for part in _shown(root)]
    return Mail(
        digest=_digest(headers, raw),
        headers=tuple((name, decode_words(value)) for name, value in headers),
        # Read before decoding, so that an encoded display name cannot pose as the address.
        sender=sole_address(", ".join(root.get_all("from", [])[:2])),
        text="\n\n".join(page.text for page in pages if page.text)[:MAX_TEXT_CHARS],
        markup="".join(page.markup for page in pages)[:MAX_TEXT_CHARS],
        links=tuple(dict.fromkeys(link for page in pages for link in page.links)),
        parts=tuple(_describe(part) for part in root.walk()),
    )


def normalise(raw: bytes) -> bytes:
    """The same bytes for a message whether it came over IMAP or from a file."""
    raw = raw[:MAX_MESSAGE_BYTES].removeprefix(b"\xef\xbb\xbf").lstrip(b"\r\n")
    return raw.replace(b"\r\n", b"\n").replace(b"\r", b"\n")


def mime_tree(raw: bytes) -> Message:
    try:
        return _PARSER.parsebytes(raw)
    except (RecursionError, ValueError, TypeError):  # absurd nesting or parameters: read the body as it stands
        return _PARSER.parsebytes(raw, headersonly=True)


def is_text(part: Message) -> bool:
    # A container that holds no parts has lost its boundary, and its body is all the text there is.
    return not part.is_multipart() and part.get_content_maintype() in ("text", "multipart", "message")


def _shown(part: Message) -> Iterator[Message]:
    """The text parts that a mail app would display."""
    if is_text(part):
        yield part
    elif part.is_multipart():
        children = [list(_shown(child)) for child in part.get_payload() if isinstance(child, Message)]
        if part.get_content_subtype() == "alternative":
            # Apps show the last form that they understand, so a harmless plain part cannot front for the HTML.
            children = [leaves for leaves in children if any(map(_is_displayable, leaves))][-1:] or children
        for leaves in children:
            yield from leaves


def _is_displayable(part: Message) -> bool:
    return part.get_content_type() in ("text/plain", "text/html") and bool(_body(part).strip())


def _body(part: Message) -> bytes:
    body = part.get_payload(decode=True)
    return body if isinstance(body, bytes) else b""


def _read(part: Message) -> Page:
    source = decode(_body(part), _parameter(part, "charset"))
    if part.get_content_subtype() == "html":
        return read_html(source)
    text = source.replace("\r\n", "\n").strip()[:MAX_TEXT_CHARS]
    return Page(text, "", _URL.findall(text))


def _describe(part: Message) -> str:
    filename = _parameter(part, "filename", "content-disposition") or _parameter(part, "name")
    return " ".join(filter(None, (part.get_content_type(), _parameter(part, "charset"), decode_words(filename))))


def _parameter(part: Message, name: str, header: str = "content-type") -> str:
    try:
        value = part.get_param(name, "", header)
    except (ValueError, TypeError):  # RFC 2231 continuations that contradict each other
        return ""
    if isinstance(value, tuple):
        return decode(value[2].encode("latin-1", "replace"), value[0])
    return value


def _digest(headers: list[tuple[str, str]], raw: bytes) -> str:
    # White space is left out because headers get folded anew.
    named = sorted((name, "".join(value.split())) for name, value in headers if name in _IDENTITY_HEADERS)
    body = _BLANK_LINE.split(raw, 1)[-1]
    return hashlib.sha256(f"{named!a}".encode() + body.rstrip()).hexdigest()
