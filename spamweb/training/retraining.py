"""Trains a user's next model from their corpus."""

from collections.abc import Iterator

from django.db import transaction

from classifier.examples import MAX_PER_CLASS, Example
from spamweb.accounts.models import User
from spamweb.corpus import labels
from spamweb.corpus.models import Label
from spamweb.jobs.models import Job
from spamweb.jobs.queue import enqueue
from spamweb.jobs.running import Run
from spamweb.training import versions
from spamweb.training.child import train_in_child

MAX_SENT = 2_000
_BATCH = 200


def request_training(user: User, *, delay: float = 0) -> Job:
    return enqueue(Job.Kind.TRAIN, user.pk, delay=delay)


def retrain(user: User, run: Run) -> None:
    if labels.counts(user).missing:
        return
    run.progress("Starting")
    weights, scores = train_in_child(_examples(user, run), run)
    with transaction.atomic():
        user.lock()
        run.confirm()
        versions.publish(user, weights, scores)


def _examples(user: User, run: Run) -> Iterator[list[Example]]:
    """Every decision, and the newest mail of each kind, oldest first."""
    newest = Label.objects.filter(message__user=user).order_by("-message__received_at", "-pk")
    keys = newest.values_list("message__received_at", "pk")
    chosen = {
        *keys.filter(source=Label.Source.DECISION),
        *keys.filter(message__outgoing=True)[:MAX_SENT],
        *keys.filter(message__outgoing=False, is_spam=False)[:MAX_PER_CLASS],
        *keys.filter(message__outgoing=False, is_spam=True)[:MAX_PER_CLASS],
    }
    ids = [pk for _, pk in sorted(chosen)]
    for start in range(0, len(ids), _BATCH):
        run.progress("Reading mail", start, len(ids))
        batch = newest.reverse().filter(pk__in=ids[start : start + _BATCH]).select_related("message__content")
        yield [Example(label.message.content.raw, label.is_spam, label.message.outgoing) for label in batch]
