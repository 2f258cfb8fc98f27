"""mbox files of every kind, Google Takeout's and Thunderbird's among them."""

import re
from collections import deque
from collections.abc import Iterator
from typing import IO

from classifier.decoding import decode_words, header_text
from classifier.formats.entries import Entry, Unreadable
from classifier.formats.names import Kind, kind_of_gmail_labels
from classifier.formats.streams import chunks_of
from classifier.headers import Fields, first, read_fields
from classifier.limits import MAX_HEADER_BYTES, MAX_MESSAGE_BYTES, TOO_LARGE
from classifier.parsing import unix_lines

# Not every program quotes a body's "From " lines. A separator looks like no sentence, and a header follows it.
_DATED = rb"(?=[^\n]*?\d:\d\d)(?=[^\n]*?\b(?:19|20)\d\d\b)[^\n]*+\n(?=[!-9;-~]{1,100}:[^/]|>From )"
_BARE = rb"(?:-|MAILER-DAEMON|[^\s@]{1,200}@\S{1,200})? {0,9}\n(?=[!-9;-~]{1,100}:[^/])"
_OTHER = (
    rb"\S{1,200}(?: [^\n]{0,80}\d{4})? {0,9}\n(?=(?i:from|received|return-path|date|message-id|subject|x-[\w-]{1,80}):)"
)
_SEPARATOR = re.compile(rb"\nFrom (?=[^\n]{0,420}+\n)(?:%s|%s|%s)" % (_DATED, _BARE, _OTHER))
_SEPARATOR_BYTES = 600
_QUOTED_FROM = re.compile(rb"\n>(?=>*+From )")
_MOST_FALSE_SEPARATORS = 50  # within a message whose Content-Length says that it goes on
_DELETED_BITS = {"x-mozilla-status": 0x0008, "x-mozilla-status2": 0x00200000}


def read_mbox(stream: IO[bytes]) -> Iterator[Entry | Unreadable]:
    ahead: deque[bytes | None] = deque()
    stretches = _stretches(stream)
    while entry := _next_entry(ahead, stretches):
        yield entry


def _next_entry(ahead: deque[bytes | None], stretches: Iterator[bytes | None]) -> Entry | Unreadable | None:
    # One name holds the message throughout, so that each copy of a large one frees the last.
    raw = ahead.popleft() if ahead else next(stretches, b"")
    if not raw:
        return Unreadable(TOO_LARGE) if raw is None else None
    raw = raw[raw.find(b"\n") + 1 :]
    body = blank_line + 2 if (blank_line := raw.find(b"\n\n")) >= 0 else len(raw)
    fields = read_fields(raw[: min(body, MAX_HEADER_BYTES)])
    length = first(fields, "content-length").strip()
    if counted := length.isdigit() and len(length) < 10:
        raw = b"".join([raw, *_rest_by_length(int(length), raw[body:], ahead, stretches)])
    if _is_deleted(fields):
        return Unreadable("deleted in the mail program")
    # mboxcl2 alone quotes nothing, and shows it by a bare "From " line.
    if b">From " in raw and not (counted and b"\nFrom " in raw):
        raw = _QUOTED_FROM.sub(b"\n", raw, 100_000) if b">>From " in raw else raw.replace(b"\n>From ", b"\nFrom ")
    return Entry(raw[:-1] if raw.endswith(b"\n\n") else raw, _gmail_kind(fields))


def _stretches(stream: IO[bytes]) -> Iterator[bytes | None]:
    """From each separator to the next. None stands for one that is too large to hold."""
    held, searched, too_large = bytearray(), 0, False
    for chunk in _with_unix_lines(stream):
        held += chunk if held else chunk.lstrip()
        while separator := _SEPARATOR.search(held, searched):
            end = separator.start() + 1
            yield _take(held, end, too_large)
            searched, too_large = 0, False
        if len(held) > MAX_MESSAGE_BYTES + _SEPARATOR_BYTES:
            del held[:-_SEPARATOR_BYTES]
            too_large = True
        searched = max(len(held) - _SEPARATOR_BYTES, 0)
    yield _take(held, len(held), too_large)


def _take(held: bytearray, size: int, too_large: bool) -> bytes | None:
    taken = None if too_large or size > MAX_MESSAGE_BYTES else bytes(memoryview(held)[:size])
    del held[:size]
    return taken


def _with_unix_lines(stream: IO[bytes]) -> Iterator[bytes]:
    carried, has_line_feeds = b"", False
    for chunk in chunks_of(stream):
        chunk = carried + chunk
        has_line_feeds = has_line_feeds or b"\n" in chunk
        whole = len(chunk) - chunk.endswith(b"\r") - chunk.endswith(b"\r\r")  # a line feed may follow
        carried = chunk[whole:]
        yield unix_lines(b"\n" + chunk[:whole])[1:] if has_line_feeds else unix_lines(chunk[:whole])
    yield unix_lines(carried)


def _rest_by_length(
    length: int, body: bytes, ahead: deque[bytes | None], stretches: Iterator[bytes | None]
) -> list[bytes]:
    """The stretches that belong to this message too. A sender can write any length, so it has to fit exactly."""
    size, lines = len(body), body.count(b"\n")
    for count in range(_MOST_FALSE_SEPARATORS):
        # The line ends may have been counted as LF or as CRLF, and a blank line or two may follow.
        if 0 <= size - length <= 2 or 0 <= size + lines - length <= 4:
            return [ahead.popleft() or b"" for _ in range(count)]
        if size > min(length, MAX_MESSAGE_BYTES):
            break
        if count == len(ahead):
            ahead.append(next(stretches, b""))
        if not (following := ahead[count]):
            break
        size, lines = size + len(following), lines + following.count(b"\n")
    return []


def _is_deleted(fields: Fields) -> bool:
    for name, bit in _DELETED_BITS.items():
        status = first(fields, name).strip()
        if re.fullmatch(rb"[0-9a-fA-F]{1,8}", status) and int(status, 16) & bit:
            return True
    return b"D" in first(fields, "x-status") and bool(re.fullmatch(rb"[ADFT ]+", first(fields, "x-status")))


def _gmail_kind(fields: Fields) -> Kind | None:
    """Takeout writes its labels at the very top. Any below a Received header could be the sender's."""
    for name, value in fields:
        if name == "x-gmail-labels":
            return kind_of_gmail_labels(decode_words(header_text(value)).split(","))
        if name == "received":
            break
    return None
