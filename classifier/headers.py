"""The header of a message or of one of its parts."""

import re
from itertools import islice
from urllib.parse import unquote_to_bytes

from classifier.decoding import decode, header_text
from classifier.limits import MAX_HEADERS

Fields = list[tuple[str, bytes]]  # lower-case name, value as written

MAX_VALUE_BYTES = 2**16

_NAME = rb"[!-9;-~]{1,200}+"
_VALUE = rb"[ \t]*+:([^\n]*+(?:\n[ \t][^\n]*+)*+)"
_FIELD = re.compile(rb"^(%s)%s" % (_NAME, _VALUE), re.M)
_FIELDS = re.compile(rb"(?:(?!--)%s[ \t]*+:[^\n]*+\n?|[ \t][^\n]*+\n?)*+" % _NAME)
_VITAL = ("content-type", "content-transfer-encoding", "from", "subject")
_VITAL_NAME = re.compile(rb"\n(?:%s)[ \t]*:" % "|".join(_VITAL).encode(), re.I)
_PARAMETER = re.compile(rb'[;\s]([\w-]++)(\*\d{1,3})?(\*?)\s*+=\s*+(?:"((?:[^"\\]++|\\.)*+)"?|([^;\s]*))')
_ESCAPE = re.compile(rb"\\(.)")


def header_end(raw: bytes, start: int) -> int:
    """Where the fields stop: at the blank line, or where the text starts if that is missing."""
    end = _FIELDS.match(raw, start).end()  # type: ignore[union-attr]  # it matches the empty string
    if raw.startswith((b"\n", b"--"), end):
        return end
    # Mail apps read past a stray line, so it must not turn the fields below it into text.
    limit = found + 1 if (found := raw.find(b"\n--", end)) >= 0 else len(raw)
    blank = raw.find(b"\n\n", end, limit)
    return blank + 1 if blank >= 0 and _VITAL_NAME.search(raw, end, blank) else end


def body_start(raw: bytes, end_of_header: int) -> int:
    return end_of_header + raw.startswith(b"\n", end_of_header)


def read_fields(header: bytes) -> Fields:
    """One more than the limit, if there are that many."""
    found = islice(_FIELD.finditer(header), MAX_HEADERS + 1)
    return [(field[1].decode().lower(), field[2]) for field in found]


def vital_fields(header: bytes, longest: int = MAX_VALUE_BYTES) -> Fields:
    """The fields that say who wrote a message and how to read it, however much padding lies around and in them."""
    fields = []
    lower = b"\n" + header.lower()
    for name in _VITAL:
        position = -1
        for _ in range(2):  # a second From must not go unnoticed
            if (position := lower.find(b"\n%s:" % name.encode(), position + 1)) < 0:
                break
            if field := _FIELD.match(header, position):
                fields.append((name, field[2].lstrip()[:longest]))
    return fields


def first(fields: Fields, name: str) -> bytes:
    return next((value for key, value in fields if key == name), b"")


def parameters(value: bytes) -> dict[str, bytes]:
    """Those of a Content-Type or Content-Disposition, with the continuations and charsets of RFC 2231."""
    sections: dict[bytes, dict[int, tuple[bytes, bytes]]] = {}
    for name, number, starred, quoted, bare in _PARAMETER.findall(value.replace(b"\n", b"")):
        text = bare or (_ESCAPE.sub(rb"\1", quoted) if b"\\" in quoted else quoted)
        sections.setdefault(name.lower(), {}).setdefault(int(number[1:] or 0), (starred, text))
    return {name.decode(): _joined([found[n] for n in sorted(found)]) for name, found in sections.items()}


def _joined(sections: list[tuple[bytes, bytes]]) -> bytes:
    value = b"".join(unquote_to_bytes(text) if starred else text for starred, text in sections)
    if sections[0][0] and sections[0][1].count(b"'") >= 2:
        charset, _, value = value.split(b"'", 2)
        return decode(value, header_text(charset)).encode()
    return value
