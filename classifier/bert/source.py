"""Where an encoder comes from, and where its prepared form is kept."""

import hashlib
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from classifier.bert.encoder import LAYOUT, Encoder


@dataclass(frozen=True)
class EncoderSource:
    name: str  # on the hub, or a folder; "" for none
    store: Path

    def prepared(self) -> Encoder | None:
        """One instance for the whole process."""
        return _open(self.folder) if self.name and self.folder.is_dir() else None

    def forget_failure(self) -> None:
        self.failure.unlink(missing_ok=True)

    @property
    def folder(self) -> Path:
        return self.store / hashlib.sha256(f"{LAYOUT} {self.name}".encode()).hexdigest()[:16]

    @property
    def failure(self) -> Path:
        """Holds the reason why the last attempt to prepare it failed."""
        return self.folder.with_suffix(".failed")


_open = cache(Encoder)
