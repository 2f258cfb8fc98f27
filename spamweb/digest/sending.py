"""Keeps a user's schedule, and delivers their digest."""

from typing import Any

from django.conf import settings
from django.db import transaction
from django.utils import timezone

from spamweb.accounts.models import User
from spamweb.digest.models import Announced, Schedule
from spamweb.digest.writing import write
from spamweb.errors import Problem
from spamweb.filtering.verdicts import is_paused
from spamweb.jobs.models import Job
from spamweb.jobs.queue import enqueue
from spamweb.jobs.running import Run
from spamweb.mailboxes import quarantine
from spamweb.mailboxes.connection import using
from spamweb.mailboxes.resting import sign_in_when_rested
from spamweb.mailboxes.trouble import refusal_as

ON_SCHEDULE, NOW = 0, 1  # the subjects of a user's two jobs


@transaction.atomic
def set_schedule(user: User, **fields: Any) -> Schedule:
    user.lock()
    earlier = Schedule.objects.filter(user=user).first()
    stop(user)
    schedule = Schedule(user=user, sent_at=earlier.sent_at if earlier else None, **fields)
    schedule.due_at = schedule.next_after(timezone.now())
    schedule.save()
    _wait_for(schedule)
    return schedule


@transaction.atomic
def stop(user: User) -> None:
    Schedule.objects.filter(user=user).delete()
    Job.objects.filter(user=user, kind=Job.Kind.DIGEST).delete()


def request_now(user: User) -> None:
    if not Schedule.objects.filter(user=user).exists():
        raise Problem("Save a schedule first.")
    if not quarantine.count(user):
        raise Problem("Nothing is held, so there is no digest to send.")
    enqueue(Job.Kind.DIGEST, user.pk, NOW)


def attend(run: Run) -> None:
    schedule = Schedule.objects.filter(user=run.job.user).first()
    if schedule is None:
        return
    if run.job.subject_id == NOW:
        _send(schedule, run, everything=True)
        return
    if schedule.due_at <= timezone.now():
        if not is_paused(schedule.user):
            _send(schedule, run, everything=False)
        schedule.due_at = schedule.next_after(timezone.now())
    with transaction.atomic():
        run.confirm()  # a new schedule has its own job
        Schedule.objects.filter(pk=schedule.pk).update(due_at=schedule.due_at)
        _wait_for(schedule)


def _send(schedule: Schedule, run: Run, *, everything: bool) -> None:
    user, account = schedule.user, schedule.account
    held = quarantine.likeliest_good_first(user)
    new = list(held if everything else held.filter(announced=None))
    if not new:
        return
    to = schedule.address or (account.login if account and "@" in account.login else "undisclosed-recipients:;")
    mail = write(user, to, new, held.count())
    run.confirm()
    if account:
        with using(sign_in_when_rested(account), account) as client, refusal_as("The inbox would not take it"):
            client.append("INBOX", mail.message().as_bytes())
    elif not settings.CAN_SEND_MAIL:
        raise Problem("This site can no longer send mail. Have the digest placed in your inbox instead.")
    else:
        try:
            mail.send()
        except OSError as error:  # smtplib's own are among them
            raise Problem(f"The site's outgoing mail server would not take it: {error}.") from error
    with transaction.atomic():
        user.lock()
        still_held = set(held.values_list("pk", flat=True))
        told = [Announced(message=message) for message in new if message.pk in still_held]
        Announced.objects.bulk_create(told, 500, ignore_conflicts=True)
        Schedule.objects.filter(pk=schedule.pk).update(sent_at=timezone.now())


def _wait_for(schedule: Schedule) -> None:
    # A job that counts as a retry stays out of the user's pending work until it is due.
    delay = (schedule.due_at - timezone.now()).total_seconds()
    enqueue(Job.Kind.DIGEST, schedule.user_id, ON_SCHEDULE, delay=delay, failures=1)
