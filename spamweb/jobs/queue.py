"""Asking for work, and seeing what is pending."""

import threading
from datetime import timedelta

from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone

from spamweb.accounts.models import User
from spamweb.jobs.models import Job

SHORT_WAIT = timedelta(seconds=12)

changed = threading.Event()  # wakes this process's dispatcher ahead of its next look


@transaction.atomic
def enqueue(kind: str, user_id: int, subject_id: int = 0, *, delay: float = 0, failures: int = 0) -> Job:
    """Call this inside the transaction of the action that needs the work."""
    due_at = timezone.now() + timedelta(seconds=delay)
    # The row lock keeps a worker from starting the job before the caller's changes are visible.
    job, _ = Job.objects.select_for_update().get_or_create(
        kind=kind,
        user_id=user_id,
        subject_id=subject_id,
        state=Job.State.WAITING,
        defaults={"due_at": due_at, "failures": failures},
    )
    if due_at < job.due_at:
        job.due_at = due_at
        job.save(update_fields=["due_at"])
    transaction.on_commit(changed.set)
    return job


def pending(user: User) -> QuerySet[Job]:
    """Jobs that run now or are about to. One that waits out a failure counts only if the wait is short."""
    soon = Q(state=Job.State.WAITING) & (Q(failures=0) | Q(due_at__lte=timezone.now() + SHORT_WAIT))
    return Job.objects.filter(soon | Q(state=Job.State.RUNNING), user=user).order_by("pk")


def failed(user: User) -> QuerySet[Job]:
    """Work whose latest attempt went wrong."""
    return Job.objects.filter(user=user, state=Job.State.FAILED).exclude(error="").order_by("pk")
