"""Carries out journalled moves, so that a crash at any point leaves each message on the server exactly once."""

from collections.abc import Sequence

from django.db import transaction
from django.db.models import QuerySet
from imapclient import IMAPClient
from imapclient.exceptions import IMAPClientAbortError, IMAPClientError

from spamweb.errors import Problem
from spamweb.jobs.running import Run
from spamweb.mailboxes.connection import server_words
from spamweb.mailboxes.imap import chunks
from spamweb.mailboxes.models import Copy, Folder, Move
from spamweb.mailboxes.scanning import open_checked, take_arrivals

State = Move.State


def carry_out(client: IMAPClient, source: Folder, target: Folder, run: Run) -> None:
    pending = Move.objects.filter(copy__folder=source, target=target, state__in=Move.OPEN).order_by("copy__uid")
    for ids in chunks(list(pending.values_list("pk", flat=True))):
        # What an earlier attempt got across must be known before anything is sent again.
        take_arrivals(open_checked(client, target), target, run)
        _send(client, source, target, ids, run)
        take_arrivals(open_checked(client, target), target, run)
        _finish(client, source, ids)


def _send(client: IMAPClient, source: Folder, target: Folder, ids: Sequence[int], run: Run) -> None:
    opened = open_checked(client, source, writable=True)
    unsent = Move.objects.filter(pk__in=ids, state__in=[State.PLANNED, State.STARTED], landed=None)
    uids = list(unsent.values_list("copy__uid", flat=True))
    if not uids:
        return
    present = opened.holding(uids)
    with transaction.atomic():
        source.account.user.lock()
        run.confirm()
        Copy.objects.filter(folder=source, uid__in=set(uids) - present).update(gone=True)
        unsent.filter(copy__gone=True).update(state=State.DROPPED)  # someone else moved it first, and that stands
        unsent.update(state=State.STARTED)
        uids = list(unsent.values_list("copy__uid", flat=True))
    if not uids:
        return
    can_move = client.has_capability("MOVE")
    try:
        (client.move if can_move else client.copy)(uids, target.name)
    except IMAPClientAbortError:
        raise
    except IMAPClientError as error:
        raise Problem(f"Mail could not be moved to {target.name}: {server_words(error)}") from error
    if can_move:
        _done(unsent)
    else:
        unsent.update(state=State.COPIED)


def _finish(client: IMAPClient, source: Folder, ids: Sequence[int]) -> None:
    """Remove the originals of copies that we have seen arrive."""
    unfinished = Move.objects.filter(pk__in=ids, state__in=[State.STARTED, State.COPIED])
    if not unfinished.exists():
        return
    open_checked(client, source, writable=True)
    confirmed = unfinished.filter(landed__gone=False)
    if uids := list(confirmed.values_list("copy__uid", flat=True)):
        client.delete_messages(uids, silent=True)
        # A bare EXPUNGE would also purge what the user has flagged, so without UIDPLUS the flag must do.
        if client.has_capability("UIDPLUS"):
            client.uid_expunge(uids)
        _done(confirmed)
    unfinished.update(state=State.DROPPED)  # the copy is not there, so the original stays


@transaction.atomic
def _done(moves: QuerySet[Move]) -> None:
    Copy.objects.filter(moves__in=moves).update(gone=True)
    moves.update(state=State.DONE)
