"""Carries the prepared encoder between hosts through the database, so that only one of them needs the hub."""

import tempfile
from contextlib import suppress
from functools import partial
from pathlib import Path

from django.db import IntegrityError, transaction
from filelock import FileLock, Timeout

from spamweb.accounts.models import User
from spamweb.operations.models import EncoderFile
from spamweb.training import encoder

PIECE_BYTES = 2 * 2**20


def exchange() -> None:
    """Give the encoder to the database, or take it from there, whichever lacks it."""
    source = encoder.source()
    is_here, is_stored = source.folder.is_dir(), EncoderFile.objects.filter(folder=source.folder.name).exists()
    if not source.name or is_here == is_stored:
        return
    source.store.mkdir(exist_ok=True)
    # Another process of this host may be at it, or be preparing it. Another host may be first.
    with suppress(Timeout, IntegrityError), FileLock(source.store / "lock", timeout=0):
        (_give if source.folder.is_dir() else _take)(source.folder)


@transaction.atomic
def _give(folder: Path) -> None:
    for path in sorted(folder.iterdir()):
        with path.open("rb") as file:
            for number, data in enumerate(iter(partial(file.read, PIECE_BYTES), b"")):
                EncoderFile.objects.create(folder=folder.name, name=path.name, start=number * PIECE_BYTES, data=data)


def _take(folder: Path) -> None:
    with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
        draft = Path(scratch, "draft")
        draft.mkdir()
        for piece in EncoderFile.objects.filter(folder=folder.name).order_by("name", "start").iterator(1):
            with (draft / Path(piece.name).name).open("ab") as file:
                file.write(piece.data)
        draft.rename(folder)
    User.touch_all()  # filters that were loaded without it
