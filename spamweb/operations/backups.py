"""A whole site in one zip file: a manifest, and for each table a JSON line per row. It suits either database."""

import base64
import json
import os
import tempfile
import zipfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import date, time
from importlib.metadata import version
from pathlib import Path
from typing import Any

from django.apps import apps
from django.conf import settings
from django.db import connection, transaction
from django.db.migrations.recorder import MigrationRecorder
from django.db.models import BinaryField, Model
from django.utils import timezone

from spamweb.errors import Problem

FORMAT = 1
MANIFEST = "manifest.json"

Progress = Callable[[str, int, int], None]


def tables() -> list[type[Model]]:
    """Without sessions, Django's own bookkeeping, and the list of running processes."""
    labels = ("auth", "contenttypes", "sessions", "operations.Process")
    return [model for model in apps.get_models() if not {model._meta.app_label, model._meta.label} & set(labels)]


def columns(model: type[Model]) -> list[str]:
    return [field.attname for field in model._meta.concrete_fields]


def migrations() -> list[str]:
    return sorted(f"{app}.{name}" for app, name in MigrationRecorder(connection).applied_migrations())


def write(path: Path, progress: Progress) -> dict[str, int]:
    """The site as it stood at one moment. Returns the rows of each table. The file appears whole or not at all."""
    if path.exists():
        raise Problem(f"{path} exists already. Choose a new name.")
    try:
        with tempfile.TemporaryDirectory(dir=path.parent, prefix=f".{path.name}.") as scratch:
            draft = Path(scratch, "draft")
            draft.touch(mode=0o600)
            with draft.open("wb") as file:
                with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive, _snapshot():
                    counts = _write_all(archive, progress)
                file.flush()
                os.fsync(file.fileno())
            draft.rename(path)
    except OSError as error:
        raise Problem(f"Cannot write {path}: {error.strerror}.") from error
    return counts


def _write_all(archive: zipfile.ZipFile, progress: Progress) -> dict[str, int]:
    counts, models = {}, tables()
    for done, model in enumerate(models):
        progress("Writing the backup", done, len(models))
        is_bulky = any(isinstance(field, BinaryField) for field in model._meta.concrete_fields)
        rows = model._base_manager.order_by("pk").values_list(*columns(model)).iterator(20 if is_bulky else 2_000)
        with archive.open(f"{model._meta.label}.jsonl", "w", force_zip64=True) as member:
            counts[model._meta.label] = sum(bool(member.write(_line(row))) for row in rows)
    manifest = {
        "format": FORMAT,
        "release": version("spamweb"),
        "made_at": timezone.now(),
        "migrations": migrations(),
        "encoder": settings.ENCODER,
        "credentials_key": settings.CREDENTIALS_KEY,
        "columns": {model._meta.label: columns(model) for model in models},
        "rows": counts,
    }
    archive.writestr(MANIFEST, _line(manifest))
    return counts


def _line(value: Any) -> bytes:
    return json.dumps(value, default=_as_text).encode() + b"\n"


def _as_text(value: Any) -> str:
    """In the forms that the fields' own to_python reads. Django's serialisers drop microseconds."""
    if isinstance(value, bytes | memoryview):
        return base64.b64encode(value).decode()
    return value.isoformat() if isinstance(value, date | time) else str(value)


@contextmanager
def _snapshot() -> Iterator[None]:
    """A transaction that holds up no writer."""
    if connection.vendor == "postgresql":
        with transaction.atomic(), connection.cursor() as cursor:
            cursor.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY")
            yield
        return
    with connection.cursor() as cursor:  # atomic() would take the write lock
        cursor.execute("BEGIN DEFERRED")
        try:
            yield
        finally:
            cursor.execute("ROLLBACK")
