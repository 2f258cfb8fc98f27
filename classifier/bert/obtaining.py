"""Finds the prepared form of an encoder, and makes it if there is none."""

import hashlib
import time
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from filelock import FileLock

from classifier.bert.encoder import Encoder
from classifier.progress import Progress

RETRY_AFTER_SECONDS = 3600  # so that a machine without a network does not wait for the hub at every retrain


class Unavailable(Exception):
    pass


@dataclass(frozen=True)
class EncoderSource:
    name: str  # on the hub, or a folder; "" for none
    store: Path

    def prepared(self) -> Encoder | None:
        """One instance for the whole process."""
        return _open(self._folder) if self.name and self._folder.is_dir() else None

    def obtain(self, progress: Progress) -> Encoder:
        if not self.name:
            raise Unavailable("BERT is switched off.")
        self.store.mkdir(exist_ok=True)
        with FileLock(self.store / "lock"):
            if not self._folder.is_dir():
                self._prepare(progress)
        return _open(self._folder)

    def forget_failure(self) -> None:
        self._failure.unlink(missing_ok=True)

    def _prepare(self, progress: Progress) -> None:
        if self._failure.exists() and time.time() - self._failure.stat().st_mtime < RETRY_AFTER_SECONDS:
            raise Unavailable(self._failure.read_text())
        from classifier.bert.preparing import prepare

        try:
            prepare(self.name, self._folder, progress)
        except Exception as error:  # the hub, transformers and the exporter each have their own
            cause = str(error).strip().partition("\n")[0][:300] or type(error).__name__
            self._failure.write_text(reason := f"The encoder {self.name} could not be loaded: {cause}")
            raise Unavailable(reason) from error

    @property
    def _folder(self) -> Path:
        return self.store / hashlib.sha256(self.name.encode()).hexdigest()[:16]

    @property
    def _failure(self) -> Path:
        return self._folder.with_suffix(".failed")


_open = cache(Encoder)
