"""Finds the messages in files, folders and archives."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from io import BufferedReader, FileIO
from pathlib import Path
from typing import TypeVar

from classifier.formats import layout
from classifier.formats.archives import Allowance
from classifier.formats.entries import Entry, Place, Unreadable
from classifier.formats.names import PACKED
from classifier.formats.reading import read
from classifier.formats.streams import CHUNK_BYTES, seekable
from classifier.limits import OverLimit
from classifier.parsing import Mail, parse


@dataclass(frozen=True)
class Unparsed:
    place: Place
    index: int  # in the file that was opened
    entry: Entry

    def skipped(self, reason: str) -> "Skipped":
        return Skipped(self.place, self.index, reason)


@dataclass(frozen=True)
class Found(Unparsed):
    mail: Mail


@dataclass(frozen=True)
class Skipped:
    place: Place
    index: int
    reason: str

    def __str__(self) -> str:
        number = f" (number {self.index + 1})" if self.index and not self.reason.startswith("line ") else ""
        return f"{self.place}{number}: {self.reason}"


Item = TypeVar("Item", bound=Unparsed | Skipped)


def messages_in(paths: Iterable[Path]) -> Iterator[Found | Skipped]:
    return map(parsed, unparsed_in(paths))


def messages_of(place: Place, stream: BufferedReader) -> Iterator[Found | Skipped]:
    """Those in one file, which must be seekable."""
    return map(parsed, _unparsed_of(place, stream))


def unparsed_in(paths: Iterable[Path]) -> Iterator[Unparsed | Skipped]:
    for file in opened(paths):
        yield from [file] if isinstance(file, Skipped) else _unparsed_of(*file)


def parsed(item: Unparsed | Skipped) -> Found | Skipped:
    if isinstance(item, Skipped):
        return item
    mail = parse(item.entry.raw)
    if mail.excess and not item.entry.record:  # an export gives back all that it was given
        return item.skipped(f"the message has {mail.excess}")
    return Found(item.place, item.index, item.entry, mail)


def opened(paths: Iterable[Path]) -> Iterator[tuple[Place, BufferedReader] | Skipped]:
    """Each file stays open until the next is asked for."""
    for place in _files_in(paths):
        if isinstance(place, Skipped):
            yield place
            continue
        try:
            file: BufferedReader = BufferedReader(FileIO(place.path), CHUNK_BYTES)
            with file, seekable(file) as stream:
                yield place, stream
        except OSError as error:
            yield Skipped(place, 0, error.strerror or str(error))


def _unparsed_of(place: Place, stream: BufferedReader) -> Iterator[Unparsed | Skipped]:
    index = -1
    try:
        for index, (inner, entry) in enumerate(read(place, stream, Allowance(stream))):
            yield Skipped(inner, index, str(entry)) if isinstance(entry, Unreadable) else Unparsed(inner, index, entry)
    except OverLimit as excess:
        yield Skipped(place, 0, f"reading stopped, because {excess}")
    else:
        if index < 0:
            yield Skipped(place, 0, "it holds no messages")


def _files_in(paths: Iterable[Path]) -> Iterator[Place | Skipped]:
    for path in paths:
        # Only the last folder that the user typed has a say: the one that they work in may well be called "spam".
        if path.is_dir():
            yield from _walk(path, _names(Path(os.path.normpath(path.absolute()))))
        else:
            yield Place(path, () if PACKED.search(path.name) else _names(path.parent), path.name)


def _names(folder: Path) -> tuple[str, ...]:
    is_in_maildir = folder.name in ("cur", "new") and (folder.parent / "cur").is_dir()
    return folder.parts[-2 if is_in_maildir else -1 :]


def _walk(folder: Path, names: tuple[str, ...]) -> Iterator[Place | Skipped]:
    try:
        with os.scandir(folder) as listing:
            entries = sorted(listing, key=lambda entry: entry.name)
    except OSError as error:
        yield Skipped(Place(folder, names, ""), 0, error.strerror or str(error))
        return
    is_maildir_top = any(entry.name.startswith(".") and (folder / entry.name / "cur").is_dir() for entry in entries)
    for entry in entries:
        place = Place(folder / entry.name, names, entry.name)
        if entry.is_dir(follow_symlinks=False):  # links to folders could go round in circles
            top = ["Maildir"] * (is_maildir_top and entry.name in ("cur", "new"))
            yield from _walk(place.path, (*names, *top, entry.name))
        elif place.path.is_file() and not layout.is_bookkeeping(place):
            yield place


def in_batches(items: Iterable[Item]) -> Iterator[list[Item]]:
    """Lists that are large enough to share a query and small enough to hold."""
    batch: list[Item] = []
    size = 0
    for item in items:
        batch.append(item)
        size += len(item.entry.raw) if isinstance(item, Unparsed) else 0
        if len(batch) == 250 or size > 8 * 2**20:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch
