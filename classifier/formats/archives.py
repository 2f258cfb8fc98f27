"""zip, tar and gzip. Members are read as streams, so their paths never reach the file system."""

import gzip
import tarfile
import zipfile
from collections.abc import Callable, Iterator
from dataclasses import replace
from io import BufferedReader
from typing import IO, NamedTuple

from classifier import limits
from classifier.formats.entries import Place, Unreadable
from classifier.formats.streams import CHUNK_BYTES, chunks_of, seekable, stream_of
from classifier.limits import OverLimit

# The comment of a zip file that we exported. Each message's record is the comment of its member.
EXPORT_MARK = b"spamweb export 1"
EXPORT_EXTRAS = "spamweb.json"
_TOO_MANY = f"it holds more than {limits.MAX_ARCHIVE_FILES:,} files"


class Member(NamedTuple):
    place: Place
    content: BufferedReader | Unreadable
    record: bytes = b""


class Allowance:
    """What may be unpacked from one file, through all the archives within it. It grows as the file is read."""

    def __init__(self, packed: IO[bytes]) -> None:
        self._packed, self._bytes, self._files = packed, 0, 0

    def metered(self, stream: IO[bytes]) -> Iterator[bytes]:
        for chunk in chunks_of(stream):
            self._bytes += len(chunk)
            if self._bytes > limits.FREE_EXPANSION_BYTES + limits.MAX_EXPANSION * self._packed.tell():
                raise OverLimit(f"it unpacks to more than {limits.MAX_EXPANSION} times its size")
            yield chunk

    def count_file(self) -> None:
        self._files += 1
        if self._files > limits.MAX_ARCHIVE_FILES:
            raise OverLimit(_TOO_MANY)


Unpacker = Callable[[Place, BufferedReader, Allowance], Iterator[Member]]


def unpacker(head: bytes) -> Unpacker | None:
    if head.startswith((b"PK\3\4", b"PK\5\6")):
        return _zip
    if head.startswith(b"\x1f\x8b"):
        return _gzip
    return _tar if head[257:263] in (b"ustar\0", b"ustar ") and b"\0" in head[:257] else None


def _gzip(place: Place, stream: BufferedReader, allowance: Allowance) -> Iterator[Member]:
    with gzip.open(stream) as file:
        inner = replace(place, name=place.name.removesuffix(".gz"))
        yield Member(inner, stream_of(allowance.metered(file)))  # type: ignore[arg-type]


def _tar(place: Place, stream: BufferedReader, allowance: Allowance) -> Iterator[Member]:
    with tarfile.open(fileobj=stream, mode="r|", tarinfo=_ModestTarInfo) as archive:
        while info := archive.next():
            archive.members.clear()  # type: ignore[attr-defined]  # it would remember every one
            allowance.count_file()
            if info.issparse():
                yield Member(place.inside(info.name), Unreadable("a sparse file, which mail never is"))
            elif info.isfile() and (file := archive.extractfile(info)):
                yield Member(place.inside(info.name), stream_of(chunks_of(file)))


class _ModestTarInfo(tarfile.TarInfo):
    @classmethod
    def frombuf(cls, buf: bytes | bytearray, encoding: str, errors: str) -> "_ModestTarInfo":
        info = super().frombuf(buf, encoding, errors)
        # A long name or a list of attributes is read into memory whole.
        if info.size < 0 or (not info.isfile() and info.size > 2**14):
            raise OverLimit("it describes a file in more than 16 KB")
        return info


class _IndexGuard:
    """zipfile takes in an archive's whole index with one read, and makes an object of every entry."""

    def __init__(self, file: BufferedReader) -> None:
        self._file, self.seek, self.tell, self.seekable = file, file.seek, file.tell, file.seekable

    def read(self, size: int = -1) -> bytes:
        if size > limits.MAX_ZIP_INDEX_BYTES:
            raise OverLimit(f"its list of files is larger than {limits.MAX_ZIP_INDEX_BYTES >> 20} MB")
        data = self._file.read(size)
        if size > CHUNK_BYTES and data.count(b"PK\1\2") > limits.MAX_ARCHIVE_FILES:
            raise OverLimit(_TOO_MANY)
        return data


def _zip(place: Place, stream: BufferedReader, allowance: Allowance) -> Iterator[Member]:
    with seekable(stream) as file, zipfile.ZipFile(_IndexGuard(file)) as archive:
        is_export = archive.comment == EXPORT_MARK
        for info in sorted(archive.infolist(), key=lambda info: info.header_offset):
            allowance.count_file()
            if info.filename.endswith("/") or (is_export and info.filename == EXPORT_EXTRAS):
                continue
            inner = place.inside(info.filename)
            if info.flag_bits & 1:
                yield Member(inner, Unreadable("it needs a password: unpack the archive first"))
            elif info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):  # others unpack without bound
                yield Member(inner, Unreadable("packed by a method other than Deflate: unpack the archive first"))
            else:
                yield Member(inner, stream_of(_unzipped(archive, info, allowance)), info.comment * is_export)


def _unzipped(archive: zipfile.ZipFile, info: zipfile.ZipInfo, allowance: Allowance) -> Iterator[bytes]:
    with archive.open(info) as member:
        yield from allowance.metered(member)
