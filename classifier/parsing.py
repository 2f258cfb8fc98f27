"""A message as the filter reads it. Any bytes give a result."""

import hashlib
import re
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from itertools import islice

from classifier.addresses import sole_address
from classifier.body import read_body
from classifier.decoding import decode_words, header_text, likely_charset
from classifier.headers import Fields, first, parameters
from classifier.limits import MAX_MESSAGE_BYTES as MAX_MESSAGE_BYTES
from classifier.limits import TOO_LARGE
from classifier.mime import Part, read_tree
from classifier.padding import condense

MAX_HEADER_CHARS = 4_000

# Servers and mail apps add and rewrite other headers as a message travels between folders and files.
_IDENTITY_HEADERS = ("from", "sender", "reply-to", "to", "cc", "subject", "date", "message-id", "content-type")
_FROM_QUOTES = re.compile(rb"\n(>++)From ")


@dataclass(frozen=True, slots=True)
class Mail:
    digest: str  # names the message by its content, wherever it is stored
    headers: tuple[tuple[str, str], ...]  # lower-case name, decoded value
    sender: str  # the address in From; "" unless there is exactly one
    text: str  # what the recipient sees
    markup: str  # the first HTML tags, without the text between them
    links: tuple[str, ...]
    parts: tuple[str, ...]  # the type, charset and file name of each MIME part
    excess: str = ""  # the limit that it passes, if any; the rest is then what could be read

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


def parse(raw: bytes) -> Mail:
    root, excess = read_tree(normalise(raw))
    parts = list(root.walk())
    charset = next((part.charset for part in parts if "charset" in part.parameters), "") or likely_charset(root.source)
    page = read_body(root, charset)
    return Mail(
        digest=_digest(root),
        headers=_readable(root.fields, charset),
        # Read before decoding, so that an encoded display name cannot pose as the address.
        sender=_sender([header_text(value, charset) for name, value in root.fields if name == "from"]),
        text=page.text,
        markup=page.markup,
        links=tuple(page.links),
        parts=tuple(_describe(part) for part in parts),
        excess=TOO_LARGE if len(raw) > MAX_MESSAGE_BYTES else excess or page.excess,
    )


def normalise(raw: bytes) -> bytes:
    """The same bytes for a message whether it came over IMAP or from a file."""
    return unix_lines(raw[:MAX_MESSAGE_BYTES].removeprefix(b"\xef\xbb\xbf")).lstrip(b"\n")


def unix_lines(data: bytes) -> bytes:
    """A lone CR ends a line only where nothing else does. Elsewhere a sender could end the header early with it."""
    if b"\r" not in data:
        return data
    if b"\n" not in data:
        return data.replace(b"\r", b"\n")
    data = data.replace(b"\r\n", b"\n")
    return data.replace(b"\r\n", b"\n").replace(b"\r", b" ") if b"\r" in data else data


def _readable(fields: Fields, charset: str) -> tuple[tuple[str, str], ...]:
    decoded = [(name, decode_words(header_text(value, charset))) for name, value in fields]
    return tuple([(name, (condense(text) if name == "subject" else text)[:MAX_HEADER_CHARS]) for name, text in decoded])


def _sender(values: list[str]) -> str:
    # What is cut off a long header could be the real address.
    return sole_address(values[0]) if len(values) == 1 and len(values[0]) <= MAX_HEADER_CHARS else ""


def _describe(part: Part) -> str:
    disposition = parameters(first(part.fields, "content-disposition"))
    filename = header_text((disposition.get("filename") or part.parameters.get("name", b""))[:MAX_HEADER_CHARS])
    return " ".join(filter(None, (part.type, part.charset, decode_words(filename))))


def _digest(root: Part) -> str:
    # White space is left out because headers get folded anew, and ">From" because an mbox may not restore it.
    named = sorted((name, value.translate(None, b" \t\n")) for name, value in root.fields if name in _IDENTITY_HEADERS)
    digest = hashlib.sha256(repr(named).encode())
    raw, position, end = root.source, max(root.start - 1, 0), len(root.source.rstrip())
    for quote in islice(_FROM_QUOTES.finditer(raw, position) if b">From " in raw else (), 100_000):
        digest.update(memoryview(raw)[position : quote.start(1)])
        position = quote.end(1)
    digest.update(memoryview(raw)[position:end])
    return digest.hexdigest()
