"""Requests and replies as bytes. Nothing here touches a socket."""

import re
import zlib
from enum import IntEnum
from typing import NamedTuple

from classifier.limits import MAX_MESSAGE_BYTES, TOO_LARGE

MAX_HEAD_BYTES = 8 * 2**10
COMMANDS = ("CHECK", "SYMBOLS", "REPORT", "REPORT_IFSPAM", "PROCESS", "HEADERS", "TELL", "PING", "SKIP")
WITHOUT_MESSAGE = {"PING": b"SPAMD/1.5 0 PONG\r\n", "SKIP": b""}

_FIRST_LINE = re.compile(rb"(%s) SPAMC/(\d{1,3})\.(\d{1,3})\s*" % "|".join(COMMANDS).encode())
_BLANK_LINE = re.compile(rb"\n\r?\n")


class Code(IntEnum):
    """From sysexits.h."""

    EX_DATAERR = 65
    EX_NOUSER = 67
    EX_UNAVAILABLE = 69
    EX_SOFTWARE = 70
    EX_TEMPFAIL = 75
    EX_PROTOCOL = 76
    EX_TIMEOUT = 79


class Refusal(Exception):
    def __init__(self, code: Code, reason: str) -> None:
        self.code = code
        self.reply = f"SPAMD/1.0 {code.value} {code.name}: {reason}\r\n".encode()


class Request(NamedTuple):
    command: str
    version: tuple[int, int]
    headers: dict[str, str]  # by lower-case name
    length: int | None  # of the message as it is sent; without one, it ends when the client stops sending

    @property
    def user(self) -> str:
        return self.headers.get("user") or "default"

    @property
    def is_compressed(self) -> bool:
        return "compress" in self.headers


def read_head(data: bytes | bytearray) -> tuple[Request, int] | None:
    """The request and where its message starts, or None if more must be read first."""
    end = data.find(b"\n", 0, MAX_HEAD_BYTES)
    if end >= 0:
        if not (first := _FIRST_LINE.fullmatch(data, 0, end)):
            raise Refusal(Code.EX_PROTOCOL, "expected a line like CHECK SPAMC/1.5")
        request = Request(first[1].decode(), (int(first[2]), int(first[3])), {}, None)
        if request.command in WITHOUT_MESSAGE or request.version <= (1, 0):  # headers came with 1.1
            return request, end + 1
        if blank := _BLANK_LINE.search(data, end, MAX_HEAD_BYTES):
            return _with_headers(request, data[end + 1 : blank.start()].decode(errors="replace")), blank.end()
    if len(data) >= MAX_HEAD_BYTES:
        raise Refusal(Code.EX_PROTOCOL, f"the request's headers are longer than {MAX_HEAD_BYTES} bytes")
    return None


def check_size(size: int) -> None:
    if size > MAX_MESSAGE_BYTES:
        raise Refusal(Code.EX_DATAERR, f"the message is {TOO_LARGE}")


def inflate(body: bytes, at_most: int) -> bytes:
    """Stops just past `at_most` bytes."""
    stream = zlib.decompressobj()
    try:
        message = stream.decompress(body, at_most + 1)
    except zlib.error as error:
        raise Refusal(Code.EX_PROTOCOL, "the message is not in zlib's format") from error
    if len(message) <= at_most and not stream.eof:
        raise Refusal(Code.EX_PROTOCOL, "the compressed message is cut short")
    return message


def reply(*headers: str, body: bytes = b"") -> bytes:
    return "\r\n".join(["SPAMD/1.1 0 EX_OK", *headers, "", ""]).encode() + body


def _with_headers(request: Request, lines: str) -> Request:
    headers = {}
    for line in filter(None, lines.split("\n")):
        name, colon, value = line.partition(":")
        if not colon:
            raise Refusal(Code.EX_PROTOCOL, "a header is not of the form Name: value")
        headers[name.strip().lower()] = value.strip()
    length = headers.get("content-length")
    if length is not None:
        if not re.fullmatch("[0-9]{1,30}", length):
            raise Refusal(Code.EX_PROTOCOL, "Content-length is not a number")
        check_size(int(length))
    if "compress" in headers and (headers["compress"].lower() != "zlib" or length is None):
        raise Refusal(Code.EX_PROTOCOL, "Compress must be zlib, and needs a Content-length")
    return request._replace(headers=headers, length=None if length is None else int(length))
