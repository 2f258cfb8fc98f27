"""A user's word on a message."""

from django.db import transaction

from spamweb.corpus import labels
from spamweb.corpus.models import Label, Message
from spamweb.training.retraining import request_training

RETRAIN_AFTER_SECONDS = 5  # long enough for a run of clicks to share one retrain


@transaction.atomic
def learn(message: Message, *, is_spam: bool) -> None:
    if labels.label(message.user, [message.pk], is_spam=is_spam, source=Label.Source.DECISION):
        request_training(message.user, delay=RETRAIN_AFTER_SECONDS)
