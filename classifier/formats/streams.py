"""Files that are read once, a piece at a time."""

import codecs
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from io import BufferedReader, RawIOBase
from tempfile import TemporaryFile
from typing import IO, Any

from classifier.formats.entries import Unreadable
from classifier.limits import MAX_MESSAGE_BYTES, TOO_LARGE

CHUNK_BYTES = 2**16  # also how far a stream can be peeked into


class _Chunks(RawIOBase):
    def __init__(self, chunks: Iterator[bytes]) -> None:
        self._chunks, self._rest = filter(None, chunks), memoryview(b"")

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        self._rest = self._rest or memoryview(next(self._chunks, b""))
        size = min(len(buffer), len(self._rest))
        buffer[:size], self._rest = self._rest[:size], self._rest[size:]
        return size


def stream_of(chunks: Iterator[bytes]) -> BufferedReader:
    return BufferedReader(_Chunks(chunks), CHUNK_BYTES)


def chunks_of(stream: IO[bytes]) -> Iterator[bytes]:
    return iter(partial(stream.read, CHUNK_BYTES), b"")


def as_utf8(stream: BufferedReader) -> BufferedReader:
    """Without a byte-order mark. Windows saves "Unicode text" as UTF-16."""
    head = stream.peek()
    if head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return stream_of(text.encode() for text in codecs.iterdecode(chunks_of(stream), "utf-16", "replace"))
    if head.startswith(codecs.BOM_UTF8):
        stream.read(3)
    return stream


def whole(stream: IO[bytes]) -> bytes:
    """A file that holds one message."""
    chunks, size = [], 0
    for chunk in chunks_of(stream):
        chunks.append(chunk)
        if (size := size + len(chunk)) > MAX_MESSAGE_BYTES:
            raise Unreadable(TOO_LARGE)
    return b"".join(chunks)


@contextmanager
def seekable(stream: BufferedReader) -> Iterator[BufferedReader]:
    """The stream, or a nameless copy of it."""
    if stream.seekable():
        yield stream
        return
    with TemporaryFile() as copy:
        shutil.copyfileobj(stream, copy)
        copy.seek(0)
        with open(copy.fileno(), "rb", CHUNK_BYTES, closefd=False) as reader:
            yield reader  # type: ignore[misc]  # a buffer size makes it a BufferedReader
