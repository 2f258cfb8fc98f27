"""The mail that waits for a user's word."""

from typing import Any

from django.db.models import Exists, F, OuterRef, QuerySet

from classifier.thresholds import Outcome
from spamweb.accounts.models import User
from spamweb.corpus.models import Label, Message
from spamweb.filtering.models import Verdict
from spamweb.mailboxes import journal
from spamweb.mailboxes.models import Folder, Move


def held(user: User) -> QuerySet[Message]:
    return Message.objects.filter(pk__in=_ids(user))


def likeliest_good_first(user: User) -> QuerySet[Message]:
    return held(user).order_by(F("verdict__score").asc(nulls_last=True), "-pk")


def count(user: User) -> int:
    return _ids(user).count()


def _ids(user: User) -> QuerySet[Any, Any]:
    """In a Quarantine folder or on its way back there, or held by a mail server whose folders we do not see."""
    quarantines = Folder.objects.filter(account__user=user, role=Folder.Role.QUARANTINE)
    returning = Move.objects.filter(target__in=quarantines, state__in=Move.OPEN).exclude(cause=Move.Cause.FILTER)
    decided = Label.objects.filter(pk=OuterRef("pk"), source=Label.Source.DECISION)
    unseen = Verdict.objects.filter(
        ~Exists(decided), user=user, outcome=Outcome.QUARANTINE, by_server=True, message__copies=None
    )
    return journal.held(user).values("message").union(returning.values("copy__message"), unseen.values("pk"))
