"""Tells what a person moved in their mail app from what was delivered, and learns from it.

A move keeps a message's `delivery`, so an arrival that shares one with an earlier copy came from there. It is a drag
once that copy has left. A departure alone says nothing, which is why Trash and a purge teach nothing.
"""

from datetime import timedelta
from itertools import groupby
from typing import NamedTuple

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone
from imapclient import IMAPClient

from spamweb.filtering.corrections import learn
from spamweb.jobs.running import Run
from spamweb.mailboxes.models import Account, Copy, Folder, Move
from spamweb.mailboxes.opening import open_checked

Role = Folder.Role

PLACES = (Role.JUNK, Role.QUARANTINE, Role.INBOX, Role.ARCHIVE)  # not All Mail, which holds held mail too
DELETE_FOLLOWS_COPY_WITHIN = timedelta(hours=1)  # any later, and it may be a purge
QUICKER_THAN_A_PERSON = timedelta(minutes=1)


class Traced(NamedTuple):
    delivered: list[Copy]
    doubtful: list[Copy]  # a double delivery, unless the earlier copy is about to be deleted


def trace(folder: Folder, arrivals: list[Copy]) -> Traced:
    """For arrivals that our own moves did not bring. The caller holds the user's lock."""
    traced = Traced([], [])
    known = Copy.objects.filter(
        folder__account=folder.account, folder__role__in=PLACES, message__in=[copy.message_id for copy in arrivals]
    )
    earlier = known.exclude(pk__in=[copy.pk for copy in arrivals]).select_related("folder", "brought_by")
    origins = {copy.delivery: copy for copy in earlier.order_by("pk")}
    for copy in arrivals:
        origin = origins.get(copy.delivery)
        if origin is None:
            traced.delivered.append(copy)
        elif copy.uid >= folder.history_below_uid and _follow(copy, origin):
            traced.doubtful.append(copy)
    return traced


def settle(client: IMAPClient, account: Account, run: Run) -> None:
    """Learn from the copies whose originals have left."""
    waiting = list(unsettled(account).select_related("copied_from__folder__account"))
    if not waiting:
        return
    unsettled(account).filter(seen_at__lt=timezone.now() - DELETE_FOLLOWS_COPY_WITHIN).update(copied_from=None)
    origins = sorted({copy.copied_from for copy in waiting if copy.copied_from}, key=lambda copy: copy.folder_id)
    for folder, copies in groupby((copy for copy in origins if not copy.gone), key=lambda copy: copy.folder):
        ids = {copy.uid: copy.pk for copy in copies}
        present = open_checked(client, folder).holding(list(ids))
        Copy.objects.filter(pk__in=[ids[uid] for uid in ids.keys() - present]).update(gone=True)
    with transaction.atomic():
        account.user.lock()
        run.confirm()
        for copy in sorted(unsettled(account).filter(copied_from__gone=True), key=lambda copy: copy.pk):
            assert copy.copied_from
            if not copy.copied_from.moves.filter(state=Move.State.DONE, landed__isnull=False).exists():
                _learn(copy, copy.copied_from.folder)
            Copy.objects.filter(pk=copy.pk).update(copied_from=None)


def unsettled(account: Account) -> QuerySet[Copy]:
    return Copy.objects.filter(copied_from__gt=0, folder__account=account)  # a range, so that SQLite uses the index


def _follow(copy: Copy, origin: Copy) -> bool:
    """Note what the step from one to the other means. Returns whether it may be a double delivery after all."""
    move = origin.moves.exclude(state=Move.State.DROPPED).filter(landed=None).select_related("target").last()
    if move and move.state in Move.SENT and move.target.next_uid > move.target_next_uid:
        # We moved it, and it was carried on before we saw it land.
        Move.objects.filter(pk=move.pk).update(landed=copy)
        if not (move.cause == Move.Cause.RESCUE and _is_recent(origin)):
            _learn(copy, move.target)
        return False
    if origin.folder_id == copy.folder_id:
        return bool(move and move.state in Move.OPEN)
    origin.moves.filter(state__in=[Move.State.PLANNED, Move.State.STARTED], landed=None).update(
        state=Move.State.DROPPED  # the person came first
    )
    brought_by = getattr(origin, "brought_by", None)
    if brought_by and brought_by.cause == Move.Cause.RESCUE and _is_recent(origin):
        return False  # the provider has taken it back
    if _lesson(origin.folder, copy.folder) is None:
        return False
    Copy.objects.filter(pk=copy.pk).update(copied_from=origin)
    return _is_recent(origin)


def _is_recent(copy: Copy) -> bool:
    return copy.seen_at > timezone.now() - QUICKER_THAN_A_PERSON


def _lesson(source: Folder, target: Folder) -> bool | None:
    """Whether a drag says spam. None if it says nothing."""
    if target.role == Role.JUNK:
        return True if source.role != Role.JUNK else None
    return False if source.role in (Role.JUNK, Role.QUARANTINE) and target.role != Role.QUARANTINE else None


def _learn(copy: Copy, source: Folder) -> None:
    copy.moves.filter(state=Move.State.PLANNED, cause=Move.Cause.FILTER).update(state=Move.State.DROPPED)
    if (is_spam := _lesson(source, copy.folder)) is not None:
        learn(copy.message, is_spam=is_spam)
