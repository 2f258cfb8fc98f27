"""Writes verdicts to the database in batches, after they were given. A mail server never waits for this."""

import logging
import threading
import time
from collections import deque
from collections.abc import Sequence
from typing import NamedTuple

from django.db import connection, transaction
from django.utils import timezone

from classifier.judging import Judgement
from classifier.parsing import Mail
from spamweb.accounts.models import User
from spamweb.corpus import retention
from spamweb.corpus.models import Content, Message
from spamweb.corpus.storing import Prepared, message_row
from spamweb.filtering import verdicts
from spamweb.filtering.models import Verdict
from spamweb.filtering.verdicts import Filter
from spamweb.jobs.running import DATABASE_AWAY
from spamweb.mailboxes.models import Account
from spamweb.operations import tally

EVERY_SECONDS = 0.2
RETRY_SECONDS = 1
BATCH = 400
MAX_WAITING_BYTES = 128 * 2**20  # while the database is away
TRIM_EVERY = 2_000  # messages

log = logging.getLogger(__name__)


class Record(NamedTuple):
    message: Message
    compressed: bytes
    verdict: Verdict

    @property
    def size(self) -> int:
        return len(self.compressed) + 3_000


class Recorder:
    def __init__(self) -> None:
        self._waiting: deque[Record] = deque()
        self._bytes = 0
        self._lock = threading.Lock()
        self._closing = threading.Event()
        self._thread = threading.Thread(target=self._run, name="recorder", daemon=True)
        self._thread.start()

    def add(self, filter_: Filter, raw: bytes, mail: Mail, judgement: Judgement) -> None:
        prepared = Prepared.of(raw, timezone.now(), mail=mail)
        message = message_row(filter_.user, prepared)
        record = Record(message, prepared.compressed, filter_.verdict(message, judgement, by_server=True))
        with self._lock:
            if self._bytes > MAX_WAITING_BYTES:
                tally.add("spamd_records", "dropped")
                return
            self._waiting.append(record)
            self._bytes += record.size

    def close(self, patience_seconds: float) -> None:
        self._closing.set()
        self._thread.join(patience_seconds)
        if self._bytes:
            log.error("Stopping with verdicts that could not be recorded. Their mail was delivered as usual.")

    def _run(self) -> None:
        while self._waiting or not self._closing.is_set():
            if len(self._waiting) < BATCH:
                self._closing.wait(EVERY_SECONDS)
            if batch := [self._waiting.popleft() for _ in range(min(len(self._waiting), BATCH))]:
                _insist(batch)
                with self._lock:
                    self._bytes -= sum(record.size for record in batch)
        connection.close()


def _insist(batch: Sequence[Record]) -> None:
    """Wait out an absent database. A record that it refuses is dropped alone."""
    has_warned = False
    while True:
        try:
            tally.add("spamd_records", "written", _write(batch))
            return
        except DATABASE_AWAY as error:
            if not has_warned:
                log.warning("Cannot record verdicts, which wait in memory: %s", error)
            has_warned = True
            connection.close()
            time.sleep(RETRY_SECONDS)
        except Exception:
            if len(batch) == 1:
                log.exception("A verdict could not be recorded")
                tally.add("spamd_records", "dropped")
            else:
                for record in batch:
                    _insist([record])
            return


def _write(batch: Sequence[Record]) -> int:
    with transaction.atomic():
        # Locked as a sync locks them, since it may be storing the same message just now.
        users = User.objects.select_for_update(no_key=True).filter(pk__in={one.message.user_id for one in batch})
        names = dict(users.order_by("pk").values_list("pk", "username"))
        # A user may have been deleted since, or a restored backup have given the id to someone else.
        kept = [one for one in batch if names.get(one.message.user_id) == one.message.user.username]
        latest = {(one.message.user_id, one.message.digest): one for one in kept}
        new = _store(latest)
        verdicts.save([one.verdict for one in latest.values()])
    for message in new:
        if message.pk % TRIM_EVERY == 0 and not Account.objects.filter(user=message.user_id).exists():
            retention.enforce(message.user)  # with a mailbox, its daily import does this
    return len(kept)


def _store(records: dict[tuple[int, str], Record]) -> list[Message]:
    """Returns the messages that are new."""
    marks = ", ".join(["(%s, %s)"] * len(records)) or "(0, '')"
    with connection.cursor() as cursor:  # by pairs: two IN lists would try each digest for each user
        cursor.execute(
            f"SELECT user_id, digest, id FROM (VALUES {marks}) AS wanted "
            "JOIN corpus_message ON user_id = column1 AND digest = column2",
            [part for key in records for part in key],
        )
        known = {(user_id, digest): pk for user_id, digest, pk in cursor.fetchall()}
    for key, record in records.items():
        record.message.pk = known.get(key)  # an attempt that was rolled back may have left one
    new = [record for record in records.values() if record.message.pk is None]
    Message.objects.bulk_create(record.message for record in new)
    Content.objects.bulk_create(Content(message_id=record.message.pk, compressed=record.compressed) for record in new)
    for record in records.values():
        record.verdict.message = record.message
    return [record.message for record in new]
