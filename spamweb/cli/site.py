"""Starts Django for a command, with the database up to date."""

import os
from argparse import Namespace
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module

import django
from django.conf import settings
from django.core.management import call_command, execute_from_command_line
from django.db import OperationalError, connection
from django.db.migrations.executor import MigrationExecutor
from filelock import FileLock

from spamweb.errors import Problem

MIGRATION_LOCK = 7830


def open_site() -> None:
    configure()
    django.setup()
    try:
        with _one_at_a_time():
            executor = MigrationExecutor(connection)
            if executor.migration_plan(executor.loader.graph.leaf_nodes()):
                call_command("migrate", verbosity=0, skip_checks=True)
        import_module("spamweb.operations.encoders").exchange()
    except OperationalError as error:
        raise Problem(f"Cannot open the database: {error}") from error


def django_command(arguments: Namespace) -> None:
    configure()
    execute_from_command_line(["spamweb django", *arguments.arguments])


def configure() -> None:
    os.umask(0o077)
    os.environ["DJANGO_SETTINGS_MODULE"] = "spamweb.settings"
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # its idle threads spin, and the other cores have work


@contextmanager
def _one_at_a_time() -> Iterator[None]:
    """Several processes may start together, and with PostgreSQL, on several hosts."""
    if connection.vendor != "postgresql":
        with FileLock(settings.DATA_DIR / "migrate.lock"):
            yield
        return
    with connection.cursor() as cursor:
        cursor.execute("SELECT pg_advisory_lock(%s)", [MIGRATION_LOCK])
    try:
        yield
    finally:
        connection.close()
