"""An upload's pieces, read as the files that they were."""

from collections.abc import Iterator
from io import BufferedReader, RawIOBase
from pathlib import Path, PurePosixPath
from typing import Any

from classifier.formats.entries import Place
from classifier.formats.layout import is_bookkeeping
from classifier.formats.streams import CHUNK_BYTES
from spamweb.transfers.models import Piece, Upload


class Withdrawn(Exception):
    """The user has removed the upload."""


class Pieces:
    def __init__(self, upload: Upload) -> None:
        self._upload, self._start, self._data = upload, 0, b""
        self.position = 0  # of the latest read

    def files(self) -> Iterator[tuple[Place, BufferedReader]]:
        start = 0
        for path, size in self._upload.files:
            *folders, name = PurePosixPath(path).parts
            place = Place(Path(path), tuple(folders), name)
            if not (folders and is_bookkeeping(place)):
                yield place, BufferedReader(_File(self, start, size), CHUNK_BYTES)
            start += size

    def read(self, position: int, size: int) -> bytes:
        """No further than the end of a piece."""
        if not 0 <= position - self._start < len(self._data):
            pieces = Piece.objects.filter(upload=self._upload, start__lte=position)
            if not (piece := pieces.order_by("-start").first()):
                raise Withdrawn
            self._start, self._data = piece.start, bytes(piece.data)
        self.position = position
        return self._data[position - self._start : position - self._start + size]


class _File(RawIOBase):
    def __init__(self, pieces: Pieces, start: int, size: int) -> None:
        self._pieces, self._start, self._size, self._position = pieces, start, size, 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = 0) -> int:
        if (position := offset + (0, self._position, self._size)[whence]) < 0:
            raise OSError("before the start of the file")
        self._position = position
        return position

    def readinto(self, buffer: Any) -> int:
        filled = 0
        while (wanted := min(len(buffer) - filled, self._size - self._position)) > 0:
            if not (data := self._pieces.read(self._start + self._position, wanted)):
                raise Withdrawn
            buffer[filled : filled + len(data)] = data
            filled += len(data)
            self._position += len(data)
        return filled
