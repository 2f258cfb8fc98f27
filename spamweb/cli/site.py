"""Starts Django for a command, with the database up to date."""

import os
from argparse import Namespace

import django
from django.conf import settings
from django.core.management import call_command, execute_from_command_line
from django.db import OperationalError, connection
from django.db.migrations.executor import MigrationExecutor
from filelock import FileLock

from spamweb.errors import Problem


def open_site() -> None:
    configure()
    django.setup()
    try:
        with FileLock(settings.DATA_DIR / "migrate.lock"):
            executor = MigrationExecutor(connection)
            if executor.migration_plan(executor.loader.graph.leaf_nodes()):
                call_command("migrate", verbosity=0, skip_checks=True)
    except OperationalError as error:
        raise Problem(f"Cannot open the database: {error}") from error


def django_command(arguments: Namespace) -> None:
    configure()
    execute_from_command_line(["spamweb django", *arguments.arguments])


def configure() -> None:
    os.umask(0o077)
    os.environ["DJANGO_SETTINGS_MODULE"] = "spamweb.settings"
