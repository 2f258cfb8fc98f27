"""Finds the messages in files and folders."""

import os
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from classifier.parsing import MAX_MESSAGE_BYTES, normalise

_HEADER = re.compile(rb"^(from|to|subject|date|received|message-id|content-type|return-path):", re.I | re.M)
_NEXT_IN_MBOX = re.compile(rb"\n\nFrom \S+ +\w{3} \w{3} +\d+ [^\n]*\d{4}[^\n]*\n[\w-]+:")


@dataclass(frozen=True)
class Found:
    path: Path
    index: int  # in its file
    raw: bytes


@dataclass(frozen=True)
class Skipped:
    path: Path
    reason: str


def messages_in(paths: Iterable[Path]) -> Iterator[Found | Skipped]:
    for path in paths:
        try:
            if path.is_dir():
                yield from messages_in(_entries(path))
            else:
                yield _read(path)
        except OSError as error:
            yield Skipped(path, error.strerror or str(error))


def _entries(folder: Path) -> list[Path]:
    """Hidden files are the system's own; links to folders could go round in circles."""
    with os.scandir(folder) as entries:
        return sorted(
            Path(entry.path)
            for entry in entries
            if (entry.is_file() and not entry.name.startswith(".")) or entry.is_dir(follow_symlinks=False)
        )


def _read(path: Path) -> Found | Skipped:
    if path.stat().st_size > MAX_MESSAGE_BYTES:
        return Skipped(path, f"larger than {MAX_MESSAGE_BYTES >> 20} MB")
    raw = normalise(path.read_bytes())
    if not raw.strip():
        return Skipped(path, "the file is empty")
    if not _HEADER.search(raw.partition(b"\n\n")[0]):
        return Skipped(path, "not a mail message: it has no mail headers")
    if raw.startswith(b"From ") and _NEXT_IN_MBOX.search(raw):
        return Skipped(path, "an mbox with several messages: save them as .eml files")
    return Found(path, 0, raw)


def in_batches(items: Iterable[Found | Skipped]) -> Iterator[list[Found | Skipped]]:
    """Lists that are large enough to share a query and small enough to hold."""
    batch: list[Found | Skipped] = []
    size = 0
    for item in items:
        batch.append(item)
        size += len(item.raw) if isinstance(item, Found) else 0
        if len(batch) == 250 or size > 8 * 2**20:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def label_from_folders(path: Path, root: Path) -> bool | None:
    """Whether the nearest folder that says anything, up to the one that the user named, says spam."""
    for name in reversed([root.resolve().name, *path.relative_to(root).parts][:-1]):
        words = set(re.findall(r"[a-z]+", name.lower()))
        says_spam, says_ham = bool(words & {"spam", "junk"}), bool(words & {"ham", "good", "inbox", "archive"})
        if words & {"not", "no", "non", "trash", "deleted"} or (says_spam and says_ham):
            return None
        if says_spam or says_ham:
            return says_spam
    return None
