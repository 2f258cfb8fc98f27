"""Keeps a watcher on every account, and asks for a sync when one sees a change."""

import logging
import random
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from queue import Empty, SimpleQueue

from django.db import Error as DatabaseError
from django.db import connection

from spamweb.errors import Problem
from spamweb.jobs.running import stopping
from spamweb.mailboxes import idling, resting
from spamweb.mailboxes.connection import secret_of, sign_in, using
from spamweb.mailboxes.lifecycle import request_sync
from spamweb.mailboxes.models import Account, Folder

LOOK_FOR_ACCOUNTS_SECONDS = 1
BACKSTOP_SECONDS = 120  # a sync comes this often whatever the watcher sees
STEADY_SECONDS = 5  # a connection that ends sooner is replaced ever more slowly
FIRST_PAUSE_SECONDS, LONGEST_PAUSE_SECONDS = 0.5, 30
CLAIMED_AT_ONCE = 25  # so that processes which start together share the accounts, and logins are spread out
LOCK_SPACE = 7831
POLLED = (Folder.Role.JUNK, Folder.Role.QUARANTINE, Folder.Role.SENT)

log = logging.getLogger(__name__)
_database_slots = threading.Semaphore(4)


def start() -> threading.Thread:
    thread = threading.Thread(target=Supervisor().run, name="watchers", daemon=True)
    thread.start()
    return thread


class Supervisor:
    """Watchers are many and mostly idle, so this one thread does their bookkeeping."""

    def __init__(self) -> None:
        self.watchers: dict[int, _Watcher] = {}
        self.woken: SimpleQueue[int] = SimpleQueue()
        self.unsynced: set[int] = set()
        self.claimed: set[int] = set()

    def run(self, over: threading.Event = stopping) -> None:
        next_look = 0.0
        while not over.is_set():
            try:
                if time.monotonic() >= next_look:
                    next_look = time.monotonic() + LOOK_FOR_ACCOUNTS_SECONDS
                    self._look_for_accounts()
                self._request_syncs()
            except DatabaseError as error:
                log.warning("Could not look after the mailboxes: %s", error)
                connection.close()
                self.claimed.clear()
                over.wait(1)
        for watcher in self.watchers.values():
            watcher.over.set()
        connection.close()

    def _look_for_accounts(self) -> None:
        rows = Account.objects.filter(user__is_active=True).values_list("pk", "connected_at", "filtering_since")
        current = {pk: tuple(details) for pk, *details in rows}
        current = {pk: current[pk] for pk in self._claim(set(current))}
        for pk, watcher in list(self.watchers.items()):
            if current.get(pk) != watcher.details:
                self.watchers.pop(pk).over.set()
            elif time.monotonic() - watcher.synced_at > BACKSTOP_SECONDS + pk % 30:  # not all at once
                self.unsynced.add(pk)
        for account in Account.objects.filter(pk__in=current.keys() - self.watchers.keys()):
            self.watchers[account.pk] = _Watcher(account, self.woken)
            self.watchers[account.pk].start()

    def _claim(self, accounts: set[int]) -> set[int]:
        """Those that are this process's to watch. Its locks end with its connection, and another then takes over."""
        if connection.vendor != "postgresql":
            return accounts
        others = list(accounts - self.claimed - self.watchers.keys())
        wanted = [*(self.watchers.keys() - self.claimed), *random.sample(others, min(len(others), CLAIMED_AT_ONCE))]
        if wanted:
            with connection.cursor() as cursor:
                query = "SELECT id FROM unnest(%s::int[]) AS id WHERE pg_try_advisory_lock(%s, id)"
                cursor.execute(query, [wanted, LOCK_SPACE])
                self.claimed.update(pk for (pk,) in cursor.fetchall())
        return accounts & self.claimed

    def _request_syncs(self) -> None:
        with suppress(Empty):
            self.unsynced.add(self.woken.get(timeout=0 if self.unsynced else 0.2))
            while True:
                self.unsynced.add(self.woken.get_nowait())
        for account in Account.objects.filter(pk__in=self.unsynced):
            request_sync(account)
            if watcher := self.watchers.get(account.pk):
                watcher.synced_at = time.monotonic()
        self.unsynced.clear()


class _Watcher(threading.Thread):
    def __init__(self, account: Account, woken: SimpleQueue[int]) -> None:
        super().__init__(name=f"watcher-{account.pk}", daemon=True)
        self.pk, self.woken, self.over = account.pk, woken, threading.Event()
        self.details = account.connected_at, account.filtering_since  # when either changes, so may the folders
        self.synced_at = time.monotonic()

    def run(self) -> None:
        pause = 0.0
        while not self.over.wait(pause):
            began = time.monotonic()
            try:
                self._watch()
            except (Problem, Account.DoesNotExist, DatabaseError):
                pass  # the account's row, or the next sync, tells the user
            except Exception:
                log.exception("The watcher of account %s failed", self.pk)
            was_steady = time.monotonic() - began > STEADY_SECONDS
            pause = FIRST_PAUSE_SECONDS if was_steady or not pause else min(2 * pause, LONGEST_PAUSE_SECONDS)

    def _watch(self) -> None:
        with _database():
            account = Account.objects.select_related("user").get(pk=self.pk)
            others = list(account.folders.filter(role__in=POLLED).values_list("name", flat=True))
        if account.is_resting:
            return
        try:
            with _database():
                secret = secret_of(account)
            client = sign_in(account, secret)
        except Problem as problem:
            with _database():
                resting.note_failure(account, problem)
            raise
        with using(client, account):
            with _database():
                resting.note_success(account)
            idling.wait_for_changes(client, others, lambda: self.woken.put(self.pk), self.over)


@contextmanager
def _database() -> Iterator[None]:
    """A short turn, so that hundreds of watchers share a few connections."""
    with _database_slots:
        try:
            yield
        finally:
            connection.close()
