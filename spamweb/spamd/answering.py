"""From a whole request to its reply. Usual mail is judged on the event loop; whatever may take long, in a thread."""

import asyncio
import logging
import math
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

from django.core.exceptions import SynchronousOnlyOperation
from django.db import connection

from classifier.limits import MAX_MESSAGE_BYTES
from classifier.parsing import parse
from spamweb.jobs.running import DATABASE_AWAY
from spamweb.operations import tally
from spamweb.spamd import protocol, recipients, replies, telling
from spamweb.spamd.protocol import Code, Refusal, Request
from spamweb.spamd.rating import Rating
from spamweb.spamd.recipients import Ready, Recipients
from spamweb.spamd.recording import Recorder
from spamweb.spamd.tagging import without_envelope

LIGHT_BYTES = 256 * 2**10
DATABASE_SECONDS = 3
MAX_LOOKUPS = 50  # at once. Behind a longer queue, a busy database would seem to be away
COMPLAIN_EVERY_SECONDS = 10

UNKNOWN_USER = Rating.passing("UNKNOWN_USER", "There is no such user, so the message passes.")
NO_MODEL = Rating.passing("NO_MODEL", "This user has no model yet, so the message passes.")
PAUSED = Rating.passing("PAUSED", "This user has paused filtering, so the message passes.")
ERROR = Rating.passing("ERROR", "The message could not be judged, so it passes. The log has more.")

T = TypeVar("T")
log = logging.getLogger(__name__)


class Answerer:
    def __init__(self) -> None:
        self.recorder = Recorder()
        self._recipients = Recipients()
        self._lookups = ThreadPoolExecutor(2, "lookups")
        self._turns = asyncio.Semaphore(MAX_LOOKUPS)
        self._heavy = ThreadPoolExecutor(1, "heavy")
        self._complained_at = self._timed_out_at = -math.inf

    async def has_room(self) -> None:
        """Returns once a new request would not have to queue."""
        async with self._turns:
            pass

    async def answer(self, request: Request, body: bytes) -> bytes:
        if request.command == "TELL":
            try:
                return await _in(self._heavy, lambda: telling.tell(request, _unpacked(request, body)))
            except DATABASE_AWAY as error:
                raise Refusal(Code.EX_TEMPFAIL, "the database is away") from error
        found = await self._find(request.user)
        if len(body) <= LIGHT_BYTES:
            raw = protocol.inflate(body, LIGHT_BYTES) if request.is_compressed else body
            try:
                if len(raw) <= LIGHT_BYTES:
                    return self._reply(request, raw, found)
            except SynchronousOnlyOperation:  # a near-duplicate of reported mail needs a query after all
                pass
        return await _in(self._heavy, lambda: self._reply(request, _unpacked(request, body), found))

    async def _find(self, name: str) -> Ready | Rating:
        """The user's filter, or failing that, the answer."""
        is_silent = time.monotonic() < self._timed_out_at + DATABASE_SECONDS  # so that not everyone waits for it
        if ready := self._recipients.remembered(name, math.inf if is_silent else recipients.TRUSTED_SECONDS):
            return ready
        try:
            async with self._turns, asyncio.timeout(DATABASE_SECONDS):
                return await _in(self._lookups, self._recipients.look_up, name) or UNKNOWN_USER
        except Exception as error:
            if isinstance(error, TimeoutError):
                self._timed_out_at = time.monotonic()
            self._complain("A user's filter could not be loaded")
            return self._recipients.remembered(name, math.inf) or ERROR

    def _reply(self, request: Request, raw: bytes, found: Ready | Rating) -> bytes:
        try:
            rating = found if isinstance(found, Rating) else self._rate(found, without_envelope(raw))
        except SynchronousOnlyOperation:
            raise
        except Exception:
            self._complain("A message could not be judged")
            connection.close_if_unusable_or_obsolete()
            rating = ERROR
        tally.add("spamd_answers", rating.outcome if rating.cause.startswith("BY_") else rating.cause.lower())
        return replies.reply(request, raw, rating)

    def _rate(self, ready: Ready, raw: bytes) -> Rating:
        if ready.filter is None or ready.filter.paused:
            return PAUSED if ready.filter else NO_MODEL
        mail = parse(raw)
        [judgement] = ready.filter.check([mail], ready.known)
        self.recorder.add(ready.filter, raw, mail, judgement)
        return Rating.of(judgement, ready.filter.judge.thresholds)

    def _complain(self, what: str) -> None:
        if time.monotonic() - self._complained_at > COMPLAIN_EVERY_SECONDS:
            self._complained_at = time.monotonic()
            log.exception(what)


def _unpacked(request: Request, body: bytes) -> bytes:
    raw = protocol.inflate(body, MAX_MESSAGE_BYTES) if request.is_compressed else body
    protocol.check_size(len(raw))
    return raw


async def _in(threads: ThreadPoolExecutor, work: Callable[..., T], *arguments: Any) -> T:
    def reconnecting() -> T:
        try:
            return work(*arguments)
        except DATABASE_AWAY:  # the thread's connection may date from before a restart
            connection.close()
            return work(*arguments)

    return await asyncio.get_running_loop().run_in_executor(threads, reconnecting)
