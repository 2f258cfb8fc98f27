"""A user's word on a message."""

from collections.abc import Sequence
from datetime import timedelta

from django.db import transaction
from django.utils import timezone

from classifier import memory as recall
from classifier.parsing import parse
from classifier.resemblance import sketch
from classifier.wording import wording
from spamweb.accounts.models import User
from spamweb.corpus import labels
from spamweb.corpus.models import Content, Label, Message
from spamweb.errors import Problem
from spamweb.filtering import receipts
from spamweb.filtering.models import Correction, Receipt
from spamweb.training.models import Trace
from spamweb.training.retraining import request_training

REMEMBERED = 500
REMEMBERED_FOR = timedelta(days=14)  # by then the model has long since learned it


def learn(message: Message, *, is_spam: bool) -> None:
    """For a message that the user has dragged in their mail app."""
    if not message.ours:
        decide(message.user, [message], Receipt.Kind.DRAG_SPAM if is_spam else Receipt.Kind.DRAG_GOOD)


@transaction.atomic
def decide(user: User, messages: Sequence[Message], kind: Receipt.Kind) -> Receipt:
    """Label mail as the kind says, and ask for a retrain. Nothing is moved."""
    user.lock()
    receipt = receipts.issue(user, kind, messages)
    receipts.keep_labels(receipt, messages)
    ids = [message.pk for message in messages]
    if labels.label(user, ids, is_spam=kind in receipts.SAYS_SPAM, source=Label.Source.DECISION):
        Correction.objects.filter(pk__in=ids).delete()
        Correction.objects.bulk_create(_correction(content, user) for content in Content.objects.filter(pk__in=ids))
        request_training(user, delay=receipts.RETRAIN_AFTER_SECONDS)
    return receipt


@transaction.atomic
def set_aside(user: User, messages: Sequence[Message]) -> Receipt:
    user.lock()
    counting = Label.objects.filter(message__in=messages, set_aside=False)
    messages = [label.message for label in counting.select_related("message")]
    if not messages:
        raise Problem("No model learns from that mail as it is.")
    receipt = receipts.issue(user, Receipt.Kind.SET_ASIDE, messages)
    receipts.keep_labels(receipt, messages)
    counting.update(set_aside=True)
    user.touch()
    request_training(user, delay=receipts.RETRAIN_AFTER_SECONDS)
    return receipt


@transaction.atomic
def bring_back(user: User) -> int:
    """Let every label that was set aside count again."""
    user.lock()
    if count := Label.objects.filter(user=user, set_aside=True).update(set_aside=False, learned_in=None):
        user.touch()
        request_training(user)
    return count


def memory(user: User) -> recall.Memory:
    recent = Correction.objects.filter(user=user, made_at__gte=timezone.now() - REMEMBERED_FOR)
    recent = recent.filter(message__label__source=Label.Source.DECISION, message__label__set_aside=False)
    rows = recent.order_by("-made_at").values_list("sketch", "message__label__is_spam", "proven_sender")[:REMEMBERED]
    good = Trace.objects.filter(message__user=user, message__label__is_spam=False).values_list("sketch", flat=True)
    return recall.Memory([recall.Correction(bytes(row[0]), *row[1:]) for row in rows], lambda: list(map(bytes, good)))


def _correction(content: Content, user: User) -> Correction:
    mail = parse(content.raw)
    return Correction(pk=content.pk, user=user, sketch=sketch(wording(mail)), proven_sender=recall.proven_sender(mail))
