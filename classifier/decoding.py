"""Bytes and encoded headers as text that is safe to store."""

import re
from email.errors import HeaderParseError
from email.header import decode_header

import webencodings

_ENCODED_WORDS = re.compile(r"(?:=\?[!->@-~]+\?[bBqQ]\?[ ->@-~]*\?=(?:\s+(?==\?))?)+")


def decode(data: bytes, charset: str | None = None) -> str:
    """Read a charset label as browsers do. NUL is dropped because PostgreSQL refuses it."""
    encoding = webencodings.lookup(charset or "")
    if encoding is None or encoding.name == "replacement":  # which would let a sender blank the text
        encoding = webencodings.UTF8
    text: str = webencodings.decode(data, encoding)[0]
    return text.replace("\0", "")


def unfold(raw_value: str) -> str:
    """A header value from the `email` package, on one line, with raw 8-bit bytes read as UTF-8."""
    return " ".join(decode(raw_value.encode("utf-8", "surrogateescape")).split())


def decode_words(value: str) -> str:
    """Resolve RFC 2047 encoded words."""
    if "=?" not in value:
        return value
    return " ".join(_ENCODED_WORDS.sub(_decode_run, value).split())


def _decode_run(run: re.Match[str]) -> str:
    try:
        return "".join(decode(chunk, charset) for chunk, charset in decode_header(run[0]))
    except HeaderParseError:
        return run[0]
