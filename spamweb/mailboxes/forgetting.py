"""Drops what spamweb has stored of a message. The mail itself stays in its mailbox."""

from collections.abc import Sequence

from django.db import transaction

from spamweb.accounts.models import User
from spamweb.corpus.models import Label, Message
from spamweb.errors import Problem
from spamweb.filtering.receipts import RETRAIN_AFTER_SECONDS
from spamweb.mailboxes import quarantine
from spamweb.mailboxes.models import Move
from spamweb.training.retraining import request_training


@transaction.atomic
def forget(user: User, messages: Sequence[Message]) -> None:
    user.lock()
    ids = [message.pk for message in messages]
    if quarantine.held(user).filter(pk__in=ids).exists():
        raise Problem("Held mail cannot be forgotten, or you would lose sight of it. Release or report it first.")
    if Move.objects.filter(copy__message__in=ids, state__in=Move.OPEN).exists():
        raise Problem("Some of that mail is being moved. Try again in a moment.")
    if Label.objects.filter(pk__in=ids).exists():
        request_training(user, delay=RETRAIN_AFTER_SECONDS)
    Message.objects.filter(pk__in=ids).delete()
    user.touch()
