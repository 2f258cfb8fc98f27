"""Puts back mail that spamweb moved by itself. This teaches nothing: the mail may well be spam."""

from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone

from spamweb.accounts.models import User
from spamweb.corpus.models import Label
from spamweb.mailboxes import journal
from spamweb.mailboxes.lifecycle import request_sync
from spamweb.mailboxes.models import Move


def undoable(moves: QuerySet[Move]) -> QuerySet[Move]:
    """Not those that a person has since overtaken, by deciding on the message or by moving it."""
    decided = Label.objects.filter(message=OuterRef("copy__message"), source=Label.Source.DECISION)
    still_there = Q(state__in=Move.OPEN) | Q(state=Move.State.DONE, landed__gone=False)
    return moves.filter(still_there, ~Exists(decided), cause__in=[Move.Cause.FILTER, Move.Cause.RESCUE], undone_at=None)


@transaction.atomic
def undo(user: User, moves: QuerySet[Move]) -> int:
    """Returns how many messages go back. One that is in flight turns round when it lands."""
    user.lock()
    chosen = list(undoable(moves.filter(target__account__user=user)).select_related("copy__folder__account", "landed"))
    for move in chosen:
        move.undone_at = timezone.now()
        if move.state == Move.State.PLANNED:
            move.state = Move.State.DROPPED
        elif move.landed and not move.landed.moves.filter(state__in=Move.OPEN).exists():
            journal.plan(move.landed, move.copy.folder, Move.Cause.UNDO)
        move.save(update_fields=["undone_at", "state"])
    for account in {move.copy.folder.account for move in chosen}:
        request_sync(account)
    return len(chosen)
