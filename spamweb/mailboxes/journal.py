"""The record of our moves. Nothing here talks to a server; callers that write hold the user's lock."""

from contextlib import suppress
from datetime import timedelta

from django.db.models import QuerySet
from django.utils import timezone

from spamweb.accounts.models import User
from spamweb.corpus import labels
from spamweb.corpus.models import Label
from spamweb.errors import Problem
from spamweb.mailboxes.models import Account, Copy, Folder, Move


def plan(copy: Copy, target: Folder, cause: Move.Cause, wait: timedelta = timedelta()) -> None:
    if target.pk != copy.folder_id:
        Move.objects.create(copy=copy, target=target, cause=cause, due_at=timezone.now() + wait)


def call_off_filing(account: Account) -> None:
    unasked = open_moves(account).filter(cause__in=[Move.Cause.FILTER, Move.Cause.RESCUE])
    unasked.filter(state=Move.State.PLANNED).update(state=Move.State.DROPPED)


def follow_decision(copy: Copy, *, is_spam: bool) -> None:
    """Send a copy where the user wants it. One that is in flight is sent on when it lands."""
    copy.moves.filter(state=Move.State.PLANNED).update(state=Move.State.DROPPED)
    if copy.moves.filter(state__in=Move.OPEN).exists() or (copy.folder.role == Folder.Role.ARCHIVE and not is_spam):
        return
    target = copy.folder.account.folder(Folder.Role.JUNK if is_spam else Folder.Role.INBOX)
    if target is None:
        raise Problem("This mailbox has no Junk folder yet. Switching filtering on creates one.")
    plan(copy, target, Move.Cause.USER)


def match_landings(folder: Folder, arrivals: list[Copy]) -> list[Copy]:
    """Tie arrivals to the moves that brought them, and return the rest."""
    sent = awaited(folder).filter(copy__message__in=[copy.message_id for copy in arrivals])
    moves = list(sent.select_related("copy").order_by("pk"))
    reported = labels.decisions(folder.account.user, [copy.message.digest for copy in arrivals]) if moves else {}
    others = []
    for copy in arrivals:
        move = next((move for move in moves if _brought(move, copy)), None)
        if move is None:
            others.append(copy)
            continue
        moves.remove(move)
        move.landed = copy
        move.save(update_fields=["landed"])
        if copy.message.digest in reported:
            follow_decision(copy, is_spam=reported[copy.message.digest])
        elif move.undone_at:
            plan(copy, move.copy.folder, Move.Cause.UNDO)
    return others


def catch_up(arrivals: list[Copy]) -> list[Copy]:
    """A verdict at delivery is listed before we see its folder, so the user may have decided. Returns the rest."""
    decided = Label.objects.filter(
        pk__in=[copy.message_id for copy in arrivals], source=Label.Source.DECISION, message__verdict__by_server=True
    ).in_bulk()
    others = []
    for copy in arrivals:
        if (label := decided.get(copy.message_id)) and copy.message.copies.count() == 1:
            with suppress(Problem):  # there is no Junk folder to send it to
                follow_decision(copy, is_spam=label.is_spam)
        else:
            others.append(copy)
    return others


def awaited(target: Folder) -> QuerySet[Move]:
    """Moves that were sent, and that we have not seen land."""
    return Move.objects.filter(target=target, landed=None, state__in=Move.SENT)


def open_moves(account: Account) -> QuerySet[Move]:
    return Move.objects.filter(target__account=account, state__in=Move.OPEN)


def moves_of(user: User) -> QuerySet[Move]:
    return Move.objects.filter(target__account__user=user)


def held(user: User) -> QuerySet[Copy]:
    """Mail in the user's Quarantine folders that is not on its way out."""
    copies = Copy.objects.filter(folder__account__user=user, folder__role=Folder.Role.QUARANTINE, gone=False)
    return copies.exclude(moves__state__in=Move.OPEN)


def _brought(move: Move, copy: Copy) -> bool:
    if move.state == Move.State.STARTED:  # it may never have been sent, so a second delivery must not pass for it
        return move.copy.delivery == copy.delivery
    return move.copy.message_id == copy.message_id  # a server may give moved mail a new date
