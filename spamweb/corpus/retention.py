"""Keeps a corpus from growing for ever. Only our own record is dropped, never mail on a server."""

from collections.abc import Sequence
from typing import Any

from django.conf import settings
from django.db import transaction
from django.db.models import Q, QuerySet

from spamweb.accounts.models import User
from spamweb.corpus.models import Label, Message

_CLASSES = (
    Q(outgoing=False, label__is_spam=False),
    Q(outgoing=False, label__is_spam=True),
    Q(outgoing=False, label=None),
    Q(outgoing=True),
)
_BATCH = 200


def enforce(user: User, spare: Sequence[QuerySet[Any, Any]] = ()) -> None:
    """Keep the newest mail of each class, every correction, and the messages whose ids are in `spare`."""
    mail = Message.objects.filter(user=user)
    droppable = mail.exclude(label__source=Label.Source.DECISION)
    for ids in spare:
        droppable = droppable.exclude(pk__in=ids)
    for one_class in _CLASSES:
        newest_first = mail.filter(one_class).order_by("-received_at", "-pk").values_list("pk", flat=True)
        surplus = list(newest_first[settings.KEPT_PER_CLASS :])
        for start in range(0, len(surplus), _BATCH):
            with transaction.atomic():
                user.lock()  # a correction may have come since the list was made
                droppable.filter(pk__in=surplus[start : start + _BATCH]).delete()
