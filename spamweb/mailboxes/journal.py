"""The record of our moves. Nothing here talks to a server; callers hold the user's lock."""

from django.db.models import QuerySet

from spamweb.accounts.models import User
from spamweb.corpus import labels
from spamweb.errors import Problem
from spamweb.mailboxes.models import Copy, Folder, Move


def plan(copy: Copy, target: Folder, cause: Move.Cause) -> None:
    if target.pk != copy.folder_id:
        Move.objects.create(copy=copy, target=target, cause=cause)


def follow_decision(copy: Copy, *, is_spam: bool) -> None:
    """Send a copy where the user wants it. One that is in flight is sent on when it lands."""
    copy.moves.filter(state=Move.State.PLANNED).update(state=Move.State.DROPPED)
    if copy.moves.filter(state__in=Move.OPEN).exists():
        return
    target = copy.folder.account.folder(Folder.Role.JUNK if is_spam else Folder.Role.INBOX)
    if target is None:
        raise Problem("This mailbox has no Junk folder yet. Switching filtering on creates one.")
    plan(copy, target, Move.Cause.USER)


def match_landings(folder: Folder, arrivals: list[Copy]) -> list[Copy]:
    """Tie arrivals to the moves that brought them, and return the rest."""
    sent = Move.objects.filter(
        target=folder,
        landed=None,
        state__in=[Move.State.STARTED, Move.State.COPIED, Move.State.DONE],
        copy__message__in=[copy.message_id for copy in arrivals],
    )
    awaited = list(sent.select_related("copy").order_by("pk"))
    reported = labels.decisions(folder.account.user, [copy.message.digest for copy in arrivals]) if awaited else {}
    others = []
    for copy in arrivals:
        move = next((move for move in awaited if move.copy.message_id == copy.message_id), None)
        if move is None:
            others.append(copy)
            continue
        awaited.remove(move)
        move.landed = copy
        move.save(update_fields=["landed"])
        if copy.message.digest in reported:
            follow_decision(copy, is_spam=reported[copy.message.digest])
    return others


def held(user: User) -> QuerySet[Copy]:
    """Mail in the user's Quarantine folders that is not on its way out."""
    copies = Copy.objects.filter(folder__account__user=user, folder__role=Folder.Role.QUARANTINE, gone=False)
    return copies.exclude(moves__state__in=Move.OPEN)
