"""Carries out journalled moves, so that a crash at any point leaves each message on the server exactly once."""

from collections.abc import Sequence
from datetime import timedelta

from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet
from django.utils import timezone
from imapclient import IMAPClient

from spamweb.jobs.running import Run
from spamweb.mailboxes import drags, fetching, journal
from spamweb.mailboxes.imap import chunks
from spamweb.mailboxes.models import Account, Copy, Folder, Move, Stumble
from spamweb.mailboxes.opening import open_checked
from spamweb.mailboxes.scanning import take_arrivals
from spamweb.mailboxes.trouble import refusal_as

State = Move.State

# A COPY whose connection broke may still be running on the server, and a second would double the mail.
COPY_MAY_LINGER = timedelta(seconds=3)
COPY_SOUGHT_FOR = timedelta(minutes=1)


def due(account: Account) -> QuerySet[Move]:
    return journal.open_moves(account).filter(due_at__lte=timezone.now())


def carry_out(client: IMAPClient, source: Folder, target: Folder, run: Run) -> None:
    pending = due(source.account).filter(copy__folder=source, target=target).order_by("copy__uid")
    for ids in chunks(list(pending.values_list("pk", flat=True))):
        # What an earlier attempt got across must be known before anything is sent again.
        take_arrivals(open_checked(client, target), run)
        _wait_for_unread(target, ids)
        _send(client, source, target, ids, run)
        take_arrivals(open_checked(client, target), run)
        _finish(client, source, target, ids, run)


def _send(client: IMAPClient, source: Folder, target: Folder, ids: Sequence[int], run: Run) -> None:
    opened = open_checked(client, source, writable=True)
    unsent = due(source.account).filter(pk__in=ids, state__in=[State.PLANNED, State.STARTED], landed=None)
    uids = list(unsent.values_list("copy__uid", flat=True))
    present, can_move = opened.holding(uids), client.has_capability("MOVE")
    with transaction.atomic():
        source.account.user.lock()
        run.confirm()
        Copy.objects.filter(folder=source, uid__in=set(uids) - present).update(gone=True)
        unsent.filter(copy__gone=True).update(state=State.DROPPED)  # someone else moved it first, and that stands
        starting = dict(unsent.filter(copy__uid__in=present).values_list("pk", "copy__uid"))
        sent = Move.objects.filter(pk__in=starting)
        again_at = timezone.now() + (timedelta() if can_move else COPY_MAY_LINGER)
        sent.update(state=State.STARTED, target_next_uid=target.next_uid, due_at=again_at)
    if not starting:
        return
    with refusal_as(f"Mail could not be moved to {target.name}"):
        (client.move if can_move else client.copy)(list(starting.values()), target.name)
    if can_move:
        _done(sent)
    else:
        sent.update(state=State.COPIED, due_at=timezone.now())


def _finish(client: IMAPClient, source: Folder, target: Folder, ids: Sequence[int], run: Run) -> None:
    """Remove the originals of copies that we have seen arrive."""
    _wait_for_unread(target, ids)
    unfinished = due(source.account).filter(pk__in=ids, state__in=Move.IN_FLIGHT)
    if not unfinished.exists():
        return
    open_checked(client, source, writable=True)
    run.confirm()
    # The copy that landed, or the one that a person has made of it since.
    places = Copy.objects.filter(folder__account=source.account, folder__role__in=drags.PLACES, gone=False)
    kept = places.filter(message=OuterRef("copy__message"), pk__gte=OuterRef("landed"))
    confirmed = dict(unfinished.filter(Exists(kept)).values_list("pk", "copy__uid"))
    if confirmed:
        client.delete_messages(list(confirmed.values()), silent=True)
        # A bare EXPUNGE would also purge what the user has flagged, so without UIDPLUS the flag must do.
        if client.has_capability("UIDPLUS"):
            client.uid_expunge(list(confirmed.values()))
        _done(Move.objects.filter(pk__in=confirmed))
    # No copy is in sight, so the original stays. If it was dragged on this instant, a later pass will find it.
    lost = unfinished.filter(planned_at__lt=timezone.now() - COPY_SOUGHT_FOR)
    lost.update(state=State.DROPPED)
    unfinished.update(due_at=timezone.now() + COPY_MAY_LINGER)


def _wait_for_unread(target: Folder, ids: Sequence[int]) -> None:
    """Mail that could not be read in the target may be just what these moves put there."""
    unread = Stumble.objects.filter(folder=target, uid__gte=OuterRef("target_next_uid"))
    in_doubt = Move.objects.filter(Exists(unread), pk__in=ids, state__in=Move.IN_FLIGHT, landed=None)
    if in_doubt.exists():
        in_doubt.update(due_at=timezone.now() + fetching.FIRST_RETRY)


@transaction.atomic
def _done(moves: QuerySet[Move]) -> None:
    Copy.objects.filter(moves__in=moves).update(gone=True)
    moves.update(state=State.DONE)
