"""Hands due jobs to Celery by id."""

import logging
from collections import Counter
from collections.abc import Mapping
from datetime import timedelta

from celery import Celery
from django.db import connection
from django.db.models import Q
from django.utils import timezone

from spamweb.jobs import presence, queue, running
from spamweb.jobs.models import Job

# How many jobs of a kind one worker runs at once. Each kind has its own slots, so a long job never delays a verdict.
SLOTS: dict[str, int] = dict.fromkeys(Job.Kind, 1) | {Job.Kind.SYNC: 12, Job.Kind.IMPORT: 2}
LOOK_EVERY_SECONDS = 0.5
OFFER_AGAIN_AFTER = timedelta(seconds=5)  # a broker may lose a message

log = logging.getLogger(__name__)


def dispatch_until_stopped(app: Celery, slots: Mapping[str, int]) -> None:
    while not running.stopping.is_set():
        queue.changed.clear()
        try:
            for name in presence.departed():
                running.take_over(name)
            dispatch(app, slots)
        except Exception as error:  # the database or the broker is away; the rows keep
            log.warning("Could not hand out jobs: %s", error)
            connection.close()
            running.stopping.wait(2)
        queue.changed.wait(LOOK_EVERY_SECONDS)


def dispatch(app: Celery, slots: Mapping[str, int]) -> None:
    """Each worker offers as many jobs as it has room for. Whichever has room takes them."""
    now = timezone.now()
    due = Q(state=Job.State.WAITING, due_at__lte=now)
    jobs = list(Job.objects.filter(due | Q(state=Job.State.RUNNING), kind__in=slots).order_by("due_at"))
    taken = [job for job in jobs if job.leased_until > now]
    busy = {(job.kind, job.user_id, job.subject_id) for job in taken}
    used = Counter(job.kind for job in taken if job.worker == presence.NAME)
    for job in jobs:
        if (job.kind, job.user_id, job.subject_id) in busy:
            continue
        if job.state == Job.State.RUNNING:
            running.recover(job)
        elif used[job.kind] < slots[job.kind]:
            unoffered = Job.objects.filter(due, pk=job.pk, leased_until__lte=now)
            if unoffered.update(leased_until=now + OFFER_AGAIN_AFTER, worker=presence.NAME):
                used[job.kind] += 1
                app.send_task(job.kind, [job.pk], queue=job.kind, retry=False)
