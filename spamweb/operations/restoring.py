"""Reads a backup in one transaction, so that a running site goes from its old state to the new with nothing between."""

import json
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from allauth.mfa.models import Authenticator
from django.apps import apps
from django.conf import settings
from django.core.exceptions import ValidationError
from django.db import DataError, IntegrityError, connection, transaction
from django.db.models import AutoField, Max, Model
from django.utils import timezone

from spamweb.accounts.models import SetupLink, User
from spamweb.audit import log
from spamweb.errors import Problem
from spamweb.jobs.models import Job
from spamweb.jobs.queue import enqueue
from spamweb.mailboxes import credentials
from spamweb.mailboxes.models import Account, Folder
from spamweb.mailboxes.opening import NOT_KNOWN
from spamweb.operations import backups, encoders

BATCH_BYTES = 2 * 2**20

_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, LookupError, TypeError, ValueError, ValidationError)


class Restored(NamedTuple):
    rows: dict[str, int]
    notes: list[str]


def restore(path: Path, progress: backups.Progress, *, replace: bool = False) -> Restored:
    try:
        with zipfile.ZipFile(path) as archive:
            manifest = json.loads(archive.read(backups.MANIFEST))
            _check(manifest)
            with transaction.atomic():
                rows = _replace_all(archive, manifest, progress, replace=replace)
    except (*_DAMAGE, IntegrityError, DataError) as error:
        raise Problem(f"{path} is damaged, or is no backup of spamweb. Nothing was changed.") from error
    except OSError as error:
        raise Problem(f"Cannot read {path}: {error.strerror}.") from error
    encoders.exchange()
    was = manifest["encoder"]
    note = f"The backup was made with SPAMWEB_ENCODER={was}. Scores differ until this site has the same."
    return Restored(rows, [note] if was != settings.ENCODER else [])


def _check(manifest: dict[str, Any]) -> None:
    here = {model._meta.label: backups.columns(model) for model in backups.tables()}
    there = {label: names for label, names in manifest["columns"].items() if manifest["rows"][label]}
    if any(label.startswith("socialaccount.") for label in there.keys() - here.keys()):
        raise Problem("The backup holds links to single sign-on. Set SPAMWEB_OIDC_ISSUER as it was, and try again.")
    installed = tuple(f"{app.label}." for app in apps.get_app_configs())
    is_later = any(name.startswith(installed) for name in set(manifest["migrations"]) - set(backups.migrations()))
    if manifest["format"] != backups.FORMAT or is_later or any(here.get(label) != there[label] for label in there):
        raise Problem(f"The backup is from spamweb {manifest['release']}. Restore it with that release, then upgrade.")


def _replace_all(
    archive: zipfile.ZipFile, manifest: dict[str, Any], progress: backups.Progress, *, replace: bool
) -> dict[str, int]:
    models, rows = backups.tables(), {}
    with connection.cursor() as cursor:
        if connection.vendor == "postgresql":  # users first, as every writer locks them
            names = [_quoted(model) for model in sorted(models, key=lambda model: model is not User)]
            cursor.execute(f"LOCK TABLE {', '.join(names)} IN EXCLUSIVE MODE")
        if not replace and (users := User.objects.count()):
            raise Problem(f"This site has {users} user{'s' * (users > 1)}. Add --replace to discard all that it holds.")
        for model in [*models, apps.get_model("sessions.Session")]:
            cursor.execute(f"DELETE FROM {_quoted(model)}")
    for done, model in enumerate(models):
        progress("Reading the backup", done, len(models))
        expected = manifest["rows"].get(model._meta.label, 0)
        rows[model._meta.label] = _load(archive, model) if expected else 0
        if rows[model._meta.label] != expected:
            raise ValueError
    _carry_on(manifest["credentials_key"])
    return rows


def _load(archive: zipfile.ZipFile, model: type[Model]) -> int:
    """Past the ORM, which would put the present time in some fields."""
    fields, count = model._meta.concrete_fields, 0
    names = ", ".join(connection.ops.quote_name(str(field.column)) for field in fields)
    insert = f"INSERT INTO {_quoted(model)} ({names}) VALUES ({', '.join(['%s'] * len(fields))})"
    with connection.cursor() as cursor:
        for batch in _batches(archive, model):
            pairs = (zip(fields, row, strict=True) for row in batch)
            cursor.executemany(insert, [[_stored(field, value) for field, value in row] for row in pairs])
            count += len(batch)
        if connection.vendor == "postgresql" and isinstance(model._meta.pk, AutoField):
            # Never downwards, as on SQLite: running processes remember ids.
            sequence = "pg_get_serial_sequence(%(table)s, %(column)s)"
            top = model._base_manager.aggregate(top=Max("pk"))["top"]
            values = {"table": _quoted(model), "column": model._meta.pk.column, "top": top}
            cursor.execute(f"SELECT setval({sequence}, greatest(%(top)s, nextval({sequence})))", values)
    return count


def _batches(archive: zipfile.ZipFile, model: type[Model]) -> Iterator[list[Any]]:
    with archive.open(f"{model._meta.label}.jsonl") as member:
        while lines := member.readlines(BATCH_BYTES):
            yield [json.loads(line) for line in lines]


def _stored(field: Any, value: Any) -> Any:
    return field.get_db_prep_save(field.to_python(value), connection)


def _carry_on(old_key: str) -> None:
    """Fit the restored rows to this site and to the present."""
    now = timezone.now()
    for account in Account.objects.all():
        secrets = {name: credentials.reseal(getattr(account, name), old_key) for name in credentials.SEALED_FIELDS}
        account.change(**secrets, connected_at=now, synced_at=now)
    for factor in Authenticator.objects.all():
        for name in factor.data.keys() & {"secret", "seed"}:
            factor.data[name] = credentials.reseal(factor.data[name], old_key)
        factor.save(update_fields=["data"])
    # Mail has come and been released since the backup. None of it may be filtered as if it were new.
    Folder.objects.filter(role=Folder.Role.INBOX).update(history_below_uid=NOT_KNOWN)
    # Under new ids, which no attempt that is running now can take for its own.
    unfinished = list(Job.objects.filter(finished_at=None))
    Job.objects.all().delete()
    for job in unfinished:
        delay = (job.due_at - now).total_seconds()
        enqueue(job.kind, job.user_id, job.subject_id, delay=max(delay, 0), failures=job.failures)
    SetupLink.objects.all().delete()
    User.touch_all()
    log.record(None, log.Action.RESTORED)


def _quoted(model: type[Model]) -> str:
    return connection.ops.quote_name(model._meta.db_table)
