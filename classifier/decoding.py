"""Bytes and encoded headers as text that is safe to store."""

import binascii
import re
from contextlib import suppress
from itertools import groupby

import webencodings

# Browsers refuse these, or Python's codec of that name is narrower than theirs. Mail apps read them all.
_CODECS = {"gbk": "gb18030", "iso-2022-jp": "iso2022_jp_ext", "iso-2022-kr": "iso2022_kr", "hz-gb-2312": "hz"}
_CODECS |= {"utf-7": "utf-7", "unicode-1-1-utf-7": "utf-7", "cp932": "cp932", "cp936": "gb18030", "cp949": "cp949"}
_GUESSES = {"utf_8": "", "cp1252": "", "cp1251": "cp1251", "koi8_r": "koi8-r", "cp1253": "cp1253", "cp1255": "cp1255"}
_GUESSES |= {"gb18030": "gb18030", "big5": "big5", "cp932": "shift_jis", "euc_jp": "euc-jp", "cp949": "euc-kr"}
_WESTERN = webencodings.lookup("windows-1252")

_NON_LATIN = re.compile(rb"[\x80-\xff]{6}")
_ENCODED_WORD = re.compile(r"=\?([!->@-~]+)\?([bBqQ])\?([^?]*)\?=(?:\s+(?==\?))?")
_NOT_BASE64 = bytes(byte for byte in range(256) if not (bytes([byte]).isalnum() or byte in b"+/"))
_BASE64_END = re.compile(rb"(?<==)(?!=)")
_SPACED = re.compile(rb"\w \w")
_LEGIBLE = re.compile(r"[^\0-\x08\x0e-\x1f\ufffd]{12}")


def decode(data: bytes, charset: str = "") -> str:
    """Read a charset label as browsers do. NUL is dropped because PostgreSQL refuses it."""
    label = charset.strip().lower()
    return _decoded(data, label, prefer_utf8=label not in _CODECS and _encoding(label) == _WESTERN)


def _decoded(data: bytes, label: str, *, prefer_utf8: bool) -> str:
    # Programs write "us-ascii" or "iso-8859-1" whatever they send, and other text is hardly ever valid UTF-8.
    if prefer_utf8:
        with suppress(UnicodeDecodeError):
            return data.decode("utf-8-sig").replace("\0", "")
    if codec := _CODECS.get(label) or _CODECS.get(_encoding(label).name):
        text = data.decode(codec, "replace").encode(errors="replace").decode()  # UTF-7 can spell half a character
    else:
        text = webencodings.decode(data, _encoding(label))[0]
    return text.replace("\0", "")


def _encoding(charset: str) -> webencodings.Encoding:
    encoding = webencodings.lookup(charset)
    return encoding if encoding and encoding.name != "replacement" else _WESTERN  # which would blank the text


def likely_charset(data: bytes) -> str:
    """For text that names none. "" where it is UTF-8 or Western, whose accents do not come in runs."""
    data = data[: 2**16]
    if data.isascii() or not _NON_LATIN.search(data) or "\ufffd" not in data.decode(errors="replace")[:-1]:
        return ""
    from charset_normalizer import from_bytes  # slow to load, and seldom needed

    sample = b"\n".join([line for line in data.split(b"\n") if not line.isascii()][:20])
    best = from_bytes(sample, cp_isolation=list(_GUESSES), preemptive_behaviour=False).best()
    return _GUESSES[best.encoding] if best else ""


def header_text(value: bytes, charset: str = "") -> str:
    """A header on one line. Raw 8-bit bytes are UTF-8, or else in the charset of the body."""
    if value.isascii() and b"\x1b$" not in value:
        text = value.decode()
    elif value.isascii():
        text = decode(value, "iso-2022-jp")
    else:
        text = _decoded(value, "" if "utf" in charset.lower() else charset.lower(), prefer_utf8=True)
    return " ".join(text.replace("\0", "").split())


def decode_words(value: str) -> str:
    """Resolve RFC 2047 encoded words. Neighbours are joined first, since programs split characters between them."""
    if "=?" not in value:
        return value
    pieces: list[tuple[str, bytes]] = []
    position = 0
    for word in _ENCODED_WORD.finditer(value):
        if word.start() > position:
            pieces.append(("utf-8", value[position : word.start()].encode()))
        pieces.append(_word_bytes(word))
        position = word.end()
    pieces.append(("utf-8", value[position:].encode()))
    runs = groupby(pieces, lambda piece: piece[0])
    return " ".join("".join(decode(b"".join(data for _, data in run), charset) for charset, run in runs).split())


def _word_bytes(word: re.Match[str]) -> tuple[str, bytes]:
    charset = word[1].partition("*")[0].lower()
    # Some programs leave 8-bit characters raw, and those have been decoded with the rest of the header.
    written = word[3].encode() if word[3].isascii() else webencodings.encode(word[3], _encoding(charset), "replace")
    data = _base64(written) if word[2] in "bB" else binascii.a2b_qp(written, header=True)
    return (charset, data) if data or not written else ("utf-8", word[0].encode())


def undo_transfer_encoding(body: bytes, encoding: str) -> bytes:
    if encoding == "quoted-printable":
        return binascii.a2b_qp(body.replace(b"= \n", b"=\n"))
    if encoding == "base64":
        # Some programs pad every line, and mailing lists add their footers in plain text.
        chunks = _BASE64_END.split(body, max(len(body) // 64, 500)) if _padded_early(body) else [body]
        return b"".join(map(_base64_or_prose, chunks))
    return body


def _padded_early(body: bytes) -> bool:
    return 0 <= body.find(b"=") < len(body.rstrip(b"=\n"))


def _base64_or_prose(chunk: bytes) -> bytes:
    data = _base64(chunk)
    is_prose = b" " in chunk and _SPACED.search(chunk) and not _LEGIBLE.search(data[:10_000].decode(errors="replace"))
    return chunk if is_prose else data


def _base64(chunk: bytes) -> bytes:
    """Whatever is there: stray characters and missing padding lose nothing."""
    letters = chunk.translate(None, _NOT_BASE64)
    return binascii.a2b_base64(letters[: len(letters) - (len(letters) % 4 == 1)] + b"==")
