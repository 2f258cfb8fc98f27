"""Each long-lived process tells the database that it is up, and does its bookkeeping as it does."""

import logging
import socket
import threading
import uuid
from collections.abc import Sequence
from contextlib import suppress
from datetime import timedelta

from django.db import Error as DatabaseError
from django.db import connection
from django.db.models import QuerySet
from django.utils import timezone

from spamweb.operations import encoders, tally
from spamweb.operations.models import Process

EVERY_SECONDS = 5
SILENT_AFTER = timedelta(seconds=30)

log = logging.getLogger(__name__)


class Heartbeat(threading.Thread):
    def __init__(self, roles: Sequence[str]) -> None:
        super().__init__(name="heartbeat", daemon=True)
        self._roles, self._process, self._over = roles, uuid.uuid4().hex, threading.Event()

    def run(self) -> None:
        is_failing = False
        while not self._over.is_set():
            try:
                self._beat()
                is_failing = False
            except (DatabaseError, OSError) as error:
                if not is_failing:
                    log.warning("Could not report to the database: %s", error)
                is_failing = True
                connection.close()
            self._over.wait(EVERY_SECONDS)
        with suppress(DatabaseError):
            tally.save()
            Process.objects.filter(name=self._process).delete()
        connection.close()

    def stop(self) -> None:
        self._over.set()
        self.join(2)

    def _beat(self) -> None:
        now, host = timezone.now(), socket.gethostname()
        if not Process.objects.filter(name=self._process).update(seen_at=now):
            Process.objects.filter(seen_at__lt=now - SILENT_AFTER).delete()
            Process.objects.bulk_create(
                Process(name=self._process, role=role, host=host, seen_at=now) for role in self._roles
            )
        tally.save()
        encoders.exchange()


def start(roles: Sequence[str]) -> Heartbeat:
    heartbeat = Heartbeat(roles)
    heartbeat.start()
    return heartbeat


def running() -> QuerySet[Process]:
    return Process.objects.filter(seen_at__gte=timezone.now() - SILENT_AFTER)
