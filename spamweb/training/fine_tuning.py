"""Fine-tuning a user's encoder: on request, or when enough labels are new."""

from datetime import timedelta
from statistics import fmean

from django.db import transaction
from django.utils import timezone

from classifier.trainer_protocol import Request
from spamweb.accounts.models import User
from spamweb.corpus import labels
from spamweb.corpus.models import Label
from spamweb.errors import Problem
from spamweb.jobs.models import Job
from spamweb.jobs.queue import enqueue
from spamweb.jobs.running import Run
from spamweb.training import encoder, examples, versions
from spamweb.training.child import child_process
from spamweb.training.models import Tuning
from spamweb.training.retraining import request_training

EVERY = timedelta(days=7)
NEW_LABELS = 100
STEPS_PER_POINT = 10  # of the loss curve


def request_tuning(user: User) -> Job:
    if missing := labels.counts(user).missing:
        raise Problem(missing)
    if not encoder.source().name:
        raise Problem("BERT is switched off, so there is nothing to fine-tune.")
    return enqueue(Job.Kind.TUNE, user.pk)


def cancel_tuning(user: User) -> None:
    """A running attempt notices within a second that its row is gone."""
    Job.objects.filter(user=user, kind=Job.Kind.TUNE).delete()


def tune_if_due(user: User) -> None:
    """A week after the last attempt, or the first model. New labels bring a retrain, and each retrain asks."""
    first, last = versions.history(user).last(), Tuning.objects.filter(user=user).only("started_at").first()
    if first is None or not encoder.fingerprint():
        return
    since = last.started_at if last else first.created_at
    new = Label.objects.filter(message__user=user, given_at__gt=since)
    if timezone.now() - since >= EVERY and new.count() >= NEW_LABELS:
        enqueue(Job.Kind.TUNE, user.pk)


def fine_tune(user: User, run: Run) -> None:
    """Stores an adapter, and leaves it to a retrain to build a version on it, with the labels of that later moment."""
    if labels.counts(user).missing:
        return
    run.progress("Starting")
    Tuning.objects.update_or_create(user=user, defaults={"started_at": timezone.now(), "losses": []})
    tuning = Tuning.objects.filter(user=user)
    losses: list[float] = []

    def on_loss(loss: float) -> None:
        losses.append(loss)
        if len(losses) % STEPS_PER_POINT == 0:
            starts = range(0, len(losses), STEPS_PER_POINT)
            tuning.update(losses=[round(fmean(losses[start : start + STEPS_PER_POINT]), 4) for start in starts])

    with child_process(run, on_loss) as child:
        if reason := child.ask(Request(encoder.source(), fine_tune=True)).without_bert:
            raise Problem(reason)
        result = child.teach(examples.batches(user, run, "", {}))
    with transaction.atomic():
        user.lock()
        run.complete()
        tuning.update(
            finished_at=timezone.now(),
            encoder=encoder.fingerprint(),
            adapter=result.weights,
            margins=result.tuned_margins,
        )
        request_training(user)
