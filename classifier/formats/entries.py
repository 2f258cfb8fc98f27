"""What a reader finds in a file, and where."""

from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from classifier.formats.names import Kind


class Entry(NamedTuple):
    raw: bytes
    kind: Kind | None = None  # what the file itself says of this message
    record: bytes = b""  # what an export of ours says of it


class Unreadable(Exception):
    """Its message gives the cause. A reader raises it for a whole file, and yields it for one message among many."""


@dataclass(frozen=True)
class Place:
    path: Path  # of the file that was opened
    folders: tuple[str, ...]  # the names that may tell what the mail is, outermost first
    name: str
    member: str = ""  # within an archive; only ever a label, never a path to open

    def inside(self, member: str) -> "Place":
        *folders, name = PurePosixPath(member.replace("\\", "/")).parts or [""]
        return Place(self.path, (*self.folders, self.name, *folders), name, f"{self.member}/{member}".lstrip("/"))

    @property
    def suffix(self) -> str:
        return self.name[self.name.rfind(".") :].lower() if "." in self.name else ""

    def __str__(self) -> str:
        return f"{self.path}/{self.member}" if self.member else str(self.path)
