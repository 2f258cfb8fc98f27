"""Doing a job: the claim, the lease, progress, and what follows a failure."""

import logging
import signal
import threading
import time
from collections.abc import Callable
from datetime import timedelta
from typing import Any

from celery import Task, shared_task
from django.db import IntegrityError, InterfaceError, OperationalError, connection, transaction
from django.db.models import QuerySet
from django.utils import timezone

from spamweb.errors import Problem
from spamweb.jobs import presence, queue
from spamweb.jobs.models import Job

LEASE = timedelta(seconds=20)
FIRST_RETRY_SECONDS = 5
GIVE_WAY_SECONDS = 1
SLOWEST_RETRY_SECONDS = 30 * 60
SLOT_SECONDS = 0.2  # a job is marked done a moment before its slot is free
STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
DATABASE_AWAY = (OperationalError, InterfaceError)

log = logging.getLogger(__name__)
stopping = threading.Event()  # set when this process shuts down
active: dict[int, str] = {}  # the jobs that this process is doing, with their kinds
slots: dict[str, threading.Semaphore] = {}  # by kind, in a process that is a worker


class Interrupted(Exception):
    """The attempt must end: its process is stopping, or its lease has run out."""


class Run:
    """What a task knows of its job."""

    def __init__(self, job: Job) -> None:
        self.job = job

    def progress(self, step: str, done: int = 0, total: int = 0) -> None:
        self.confirm(step=step[:200], done=done, total=total)

    def confirm(self, **changes: Any) -> None:
        """Raise unless this attempt is still the current one. In a transaction, it stays so until the commit."""
        if stopping.is_set() or not _renew(self.job, **changes):
            raise Interrupted

    def complete(self) -> None:
        """Call this in the transaction that stores the result, if a crash just after it must not repeat the work."""
        self.confirm()
        _finish(self.job, Job.State.DONE)

    def is_asked_for_again(self) -> bool:
        return self.job.attempts().filter(state=Job.State.WAITING, due_at__lte=timezone.now()).exists()

    def give_way(self) -> None:
        """Pause briefly while this process sorts mail, since its threads share one interpreter."""
        deadline = time.monotonic() + GIVE_WAY_SECONDS
        while Job.Kind.SYNC in active.copy().values() and time.monotonic() < deadline:
            time.sleep(0.01)


def job_task(kind: Job.Kind) -> Callable[[Callable[[Run], None]], Task]:
    """Make a function the Celery task for jobs of this kind."""

    def register(work: Callable[[Run], None]) -> Task:
        def task(job_id: int) -> None:
            slot = slots.get(kind) or threading.Semaphore()
            has_slot = slot.acquire(timeout=SLOT_SECONDS)
            try:
                if not has_slot or stopping.is_set():  # some other worker has offered it, and may have room
                    Job.objects.filter(pk=job_id, state=Job.State.WAITING).update(leased_until=timezone.now())
                elif job := _claim(job_id):
                    _attempt(job, work)
            except DATABASE_AWAY as error:  # its lease runs out, and it is offered again
                log.warning("Lost hold of job %s: %s", job_id, error)
                connection.close()
            finally:
                if has_slot:
                    slot.release()

        return shared_task(name=kind.value)(task)

    return register


def retry_delay(failures: int) -> float:
    return float(min(FIRST_RETRY_SECONDS * 2 ** min(failures - 1, 20), SLOWEST_RETRY_SECONDS))


def recover(job: Job) -> None:
    """Queue again a job whose worker has gone silent."""
    with transaction.atomic():
        if _running(job).select_for_update().filter(leased_until__lt=timezone.now()):
            _finish(job, Job.State.FAILED, "The work was cut short.")


def take_over(worker: str) -> None:
    """Queue again at once the jobs of a process that has died."""
    for job in Job.objects.filter(state=Job.State.RUNNING, worker=worker):
        _finish(job, Job.State.FAILED)
    # Offers that were on their way to it may have died with it.
    Job.objects.filter(state=Job.State.WAITING, leased_until__gt=timezone.now()).update(leased_until=timezone.now())


def note_stop_signals() -> list[int]:
    """A list that fills as they come. Setting an Event would deadlock if a signal came while its lock was held."""
    signals: list[int] = []
    for number in STOP_SIGNALS:
        signal.signal(number, lambda received, _: signals.append(received))
    return signals


def stop(patience_seconds: float = 5) -> None:
    """Give running jobs a moment to hand themselves back. Any that do not are recovered when their lease ends."""
    stopping.set()
    deadline = time.monotonic() + patience_seconds
    while active and time.monotonic() < deadline:
        time.sleep(0.02)


def _claim(job_id: int) -> Job | None:
    now = timezone.now()
    try:
        with transaction.atomic():
            due = Job.objects.filter(pk=job_id, state=Job.State.WAITING, due_at__lte=now)
            if due.update(state=Job.State.RUNNING, leased_until=now + LEASE, worker=presence.NAME):
                return Job.objects.select_related("user").get(pk=job_id)
    except IntegrityError:  # the same work is running; this row keeps waiting
        pass
    return None


def _attempt(job: Job, work: Callable[[Run], None]) -> None:
    over = threading.Event()
    active[job.pk] = job.kind
    threading.Thread(target=_keep_lease, args=(job, over), daemon=True).start()
    try:
        work(Run(job))
    except Interrupted:
        _report(job, Job.State.FAILED)
    except Problem as problem:
        _report(job, Job.State.FAILED, str(problem))
    except DATABASE_AWAY as error:
        log.warning("Job %s (%s) lost the database: %s", job.pk, job.kind, error)
        _report(job, Job.State.FAILED, "The database could not be used. The log has more.")
    except Exception as error:
        log.exception("Job %s (%s) failed", job.pk, job.kind)
        _report(job, Job.State.FAILED, f"Something unexpected went wrong ({type(error).__name__}). The log has more.")
    except KeyboardInterrupt:
        _report(job, Job.State.FAILED)
        raise
    else:
        _report(job, Job.State.DONE)
    finally:
        over.set()
        del active[job.pk]


def _report(job: Job, state: Job.State, error: str = "") -> None:
    """Waits out a restart of the database, so that finished work is not done again."""
    deadline = time.monotonic() + LEASE.total_seconds()
    while True:
        try:
            return _finish(job, state, error)
        except DATABASE_AWAY:
            connection.close()
            if stopping.wait(0.5) or time.monotonic() > deadline:
                raise


def _keep_lease(job: Job, over: threading.Event) -> None:
    while not over.wait(LEASE.total_seconds() / 5):
        try:
            _renew(job)
        except DATABASE_AWAY as error:
            log.warning("Could not renew the lease of job %s: %s", job.pk, error)
        finally:
            connection.close()


def _renew(job: Job, **changes: Any) -> bool:
    return bool(_running(job).update(leased_until=timezone.now() + LEASE, **changes))


@transaction.atomic
def _finish(job: Job, state: Job.State, error: str = "") -> None:
    if not _running(job).update(state=state, error=error, finished_at=timezone.now()):
        return
    job.attempts().filter(finished_at__isnull=False).exclude(pk=job.pk).delete()
    if error:
        failures = job.failures + 1
        queue.enqueue(job.kind, job.user_id, job.subject_id, delay=retry_delay(failures), failures=failures)
    elif state == Job.State.FAILED:  # only interrupted
        queue.enqueue(job.kind, job.user_id, job.subject_id)
    transaction.on_commit(queue.changed.set)


def _running(job: Job) -> QuerySet[Job]:
    return Job.objects.filter(pk=job.pk, state=Job.State.RUNNING)
