"""A user's word on a message."""

from datetime import timedelta

from django.db import transaction
from django.utils import timezone

from classifier import memory as recall
from classifier.parsing import parse
from classifier.resemblance import sketch
from classifier.wording import wording
from spamweb.accounts.models import User
from spamweb.corpus import labels
from spamweb.corpus.models import Label, Message
from spamweb.filtering.models import Correction
from spamweb.training.models import Trace
from spamweb.training.retraining import request_training

RETRAIN_AFTER_SECONDS = 5  # long enough for a run of clicks to share one retrain
REMEMBERED = 500
REMEMBERED_FOR = timedelta(days=14)  # by then the model has long since learned it


@transaction.atomic
def learn(message: Message, *, is_spam: bool) -> None:
    if not labels.label(message.user, [message.pk], is_spam=is_spam, source=Label.Source.DECISION):
        return
    mail = parse(message.content.raw)
    Correction(
        message=message, user=message.user, sketch=sketch(wording(mail)), proven_sender=recall.proven_sender(mail)
    ).save()
    request_training(message.user, delay=RETRAIN_AFTER_SECONDS)


def memory(user: User) -> recall.Memory:
    recent = Correction.objects.filter(
        user=user, made_at__gte=timezone.now() - REMEMBERED_FOR, message__label__source=Label.Source.DECISION
    )
    rows = recent.order_by("-made_at").values_list("sketch", "message__label__is_spam", "proven_sender")[:REMEMBERED]
    good = Trace.objects.filter(message__user=user, message__label__is_spam=False).values_list("sketch", flat=True)
    return recall.Memory([recall.Correction(bytes(row[0]), *row[1:]) for row in rows], lambda: list(map(bytes, good)))
