"""The parts of a message, found in one pass whose cost has a bound.

The standard library's parser makes an object of every line and tries every open boundary on it, so a few megabytes of
line ends or of nesting would stall it.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from classifier import limits
from classifier.decoding import header_text, undo_transfer_encoding
from classifier.headers import Fields, body_start, first, header_end, parameters, read_fields, vital_fields
from classifier.limits import OverLimit

_LOOSE_PARTS = 2_000
_TAIL_BYTES = 2**15

_TYPE = re.compile(rb"\s*([\w.+-]{1,100})\s*/\s*([\w.+-]{1,100})")
_ENCODING = re.compile(rb"base64|quoted-printable", re.I)
_PART_START = re.compile(rb"\n--[^\n]*+\ncontent-", re.I)
_BODY_START = re.compile(rb"\n\n(?=[^\n])(?!--)")
_WRAPPERS = re.compile(rb"(?:(?:(?!content-type:)[^\n]++\n)*+content-type:\s*message/(?:[^\n]++\n)*+\n)*+", re.I)
_INK = re.compile(rb"\S")
_NOT_TEXT = re.compile(rb"\ncontent-type:\s*(?:image|audio|video|application)/", re.I)


@dataclass(slots=True)
class Part:
    fields: Fields
    source: bytes = field(repr=False)  # the body is source[start:end]
    start: int
    end: int
    type: str
    parameters: dict[str, bytes]
    children: list["Part"]

    @classmethod
    def of(cls, fields: Fields, source: bytes, start: int, end: int, default_type: str = "text/plain") -> "Part":
        value = first(fields, "content-type")
        type_ = b"/".join(named.groups()).decode().lower() if (named := _TYPE.match(value)) else default_type
        return cls(fields, source, start, end, type_, parameters(value) if value else {}, [])

    @property
    def charset(self) -> str:
        return header_text(self.parameters.get("charset", b"")[:50])

    @property
    def encoding(self) -> str:
        named = _ENCODING.search(first(self.fields, "content-transfer-encoding"))
        return named[0].decode().lower() if named else ""

    @property
    def is_text(self) -> bool:
        # A container that holds no parts has lost its boundary, and its body is all the text there is.
        return not self.children and self.type.startswith(("text/", "multipart/", "message/"))

    def body(self) -> bytes:
        return undo_transfer_encoding(self.source[self.start : self.end], self.encoding)

    def walk(self) -> Iterator["Part"]:
        yield self
        for child in self.children:
            yield from child.walk()


def read_tree(raw: bytes) -> tuple[Part, str]:
    """The outermost part, and the limit that the message passes, if any. Its text parts are found even then."""
    start = raw.find(b"\n") + 1 if raw.startswith(b"From ") and not raw.startswith(b"From :") else 0
    try:
        return _Reader().part(raw, start, (), 0), ""
    except OverLimit as excess:
        end = header_end(raw, start)
        vital = vital_fields(raw[start:end])
        others = read_fields(raw[start : min(end, start + limits.MAX_HEADER_BYTES // 4)])
        root = Part.of(
            [item for item in others if item[0] not in dict(vital)] + vital, raw, body_start(raw, end), len(raw)
        )
        if root.type.startswith("message/"):
            root.children = [_innermost(root)]
        if (inner := (root.children or [root])[0]).type.startswith("multipart/"):
            inner.type, inner.children = "multipart/mixed", _loose_parts(inner.source, inner.start, inner.end)
        return root, str(excess)


class _Reader:
    def __init__(self) -> None:
        self.parts = self.header_bytes = self.dashed_lines = self.copied_bytes = 0

    def part(self, raw: bytes, start: int, boundaries: tuple[bytes, ...], depth: int, digest: bool = False) -> Part:
        """The part that begins at `start`, and runs to the next of the boundaries around it."""
        self.parts += 1
        _check(self.parts, limits.MAX_PARTS, "MIME parts")
        _check(depth, limits.MAX_DEPTH, "levels of nested MIME parts")
        end = header_end(raw, start)
        self.header_bytes += end - start
        _check(self.header_bytes, limits.MAX_HEADER_BYTES, "bytes of headers")
        fields = read_fields(raw[start:end])
        _check(len(fields), limits.MAX_HEADERS, "headers")
        body = body_start(raw, end)
        part = Part.of(fields, raw, body, body, "message/rfc822" if digest else "text/plain")
        attached = part.type in ("message/rfc822", "message/global")
        if attached and not part.encoding:
            part.children = [self.part(raw, body, boundaries, depth + 1)]
            part.end = part.children[0].end
        elif part.type.startswith("multipart/"):
            self._split(part, boundaries, depth)
        else:
            part.end = self._delimiter(raw, body - 1, boundaries)[0]
            if attached:
                part.children = [self.part(self._copied(part).replace(b"\r\n", b"\n"), 0, (), depth + 1)]
        return part

    def _split(self, part: Part, outer: tuple[bytes, ...], depth: int) -> None:
        raw, own = part.source, part.parameters.get("boundary", b"\n").rstrip(b" \t")
        boundaries = (*outer, own)
        part.end, line, after = self._delimiter(raw, part.start - 1, boundaries)
        while line == own:
            part.children.append(self.part(raw, after, boundaries, depth + 1, part.type == "multipart/digest"))
            part.end, line, after = self._delimiter(raw, part.children[-1].end, boundaries)
        if line == own + b"--":
            part.end = self._delimiter(raw, after - 1, outer)[0]
        if not part.children and _PART_START.search(raw, part.start - 1, part.end):  # the boundary is misstated
            part.children = _loose_parts(raw, part.start, part.end)
            self.parts += len(part.children)
            _check(self.parts, limits.MAX_PARTS, "MIME parts")

    def _delimiter(self, raw: bytes, position: int, boundaries: tuple[bytes, ...]) -> tuple[int, bytes | None, int]:
        """Where the next one starts, what follows its dashes, and where the line after it starts."""
        while boundaries and (position := raw.find(b"\n--", max(position, 0))) >= 0:
            self.dashed_lines += 1
            _check(self.dashed_lines, limits.MAX_DASHED_LINES, "lines that start like a MIME boundary")
            after = raw.find(b"\n", position + 1) + 1 or len(raw)
            line = raw[position + 3 : after].rstrip()
            if line in boundaries or line.removesuffix(b"--") in boundaries:
                return position, line, after
            position = after - 1
        return len(raw), None, len(raw)

    def _copied(self, part: Part) -> bytes:
        self.copied_bytes += part.end - part.start
        _check(self.copied_bytes, 2 * limits.MAX_MESSAGE_BYTES, "bytes of encoded messages within messages")
        return part.body()


def _check(count: int, limit: int, things: str) -> None:
    if count > limit:
        raise OverLimit(f"more than {limit:,} {things}")


def _loose_parts(raw: bytes, start: int, end: int) -> list[Part]:
    """The text parts that have a body, with any dashed line for a boundary. Of too many, the first and the last."""
    parts: list[Part] = []
    position, seen = max(start - 1, 0), 0
    while body := _BODY_START.search(raw, position, end):
        header = raw[max(raw.rfind(b"\n--", position, body.start()), position) : body.start()]
        position = found if (found := raw.find(b"\n--", body.end(), end)) >= 0 else end
        if not _NOT_TEXT.search(header, 0, 1_000) and _INK.search(raw, body.end(), position):
            part = Part.of(vital_fields(header, 200), raw, body.end(), position)
            parts.append(_innermost(part) if part.type.startswith("message/") else part)
        seen += 1
        if (len(parts) >= _LOOSE_PARTS or seen >= limits.MAX_DASHED_LINES) and position < end - _TAIL_BYTES:
            position = max(raw.rfind(b"\n--", position, end - _TAIL_BYTES), position)
    return parts


def _innermost(attached: Part) -> Part:
    """The message within any number of others."""
    raw = attached.body()
    start = _WRAPPERS.match(raw).end()  # type: ignore[union-attr]  # it matches the empty string
    end = header_end(raw, start)
    return Part.of(vital_fields(raw[start:end], 200), raw, end, len(raw))
