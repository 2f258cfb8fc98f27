"""Keeps our picture of a watched folder true: what has come, and what has left."""

from django.db import transaction
from imapclient import IMAPClient

from spamweb.corpus.storing import Prepared, store
from spamweb.jobs.running import Run
from spamweb.mailboxes import journal
from spamweb.mailboxes.imap import Fetched, OpenFolder, chunks
from spamweb.mailboxes.lifecycle import request_import
from spamweb.mailboxes.models import Copy, Folder, Move
from spamweb.mailboxes.sorting import Sorter
from spamweb.training import versions

# The inbox comes last, so that mail dragged there is already known from where it was.
WATCHED = (Folder.Role.JUNK, Folder.Role.QUARANTINE, Folder.Role.INBOX)


def open_checked(client: IMAPClient, folder: Folder, *, writable: bool = False) -> OpenFolder:
    """Open a folder. If the server has renumbered it, forget every UID in it and treat its mail as history."""
    opened = OpenFolder(client, folder, writable=writable)
    folder.refresh_from_db(fields=["uid_validity", "next_uid"])
    if opened.uid_validity != folder.uid_validity:
        with transaction.atomic():
            Move.objects.filter(copy__folder=folder, state__in=Move.OPEN).update(state=Move.State.DROPPED)
            Copy.objects.filter(folder=folder).update(gone=True)
            folder.uid_validity, folder.filter_from_uid = opened.uid_validity, 0
            # Junk and Quarantine are read again, to find what our moves have put there.
            folder.next_uid = opened.next_uid if folder.role == Folder.Role.INBOX else 1
            folder.save(update_fields=["uid_validity", "next_uid", "filter_from_uid"])
    return opened


def note_departures(opened: OpenFolder, folder: Folder) -> None:
    known = dict(Copy.objects.filter(folder=folder, gone=False).values_list("uid", "pk"))
    for left in chunks([known[uid] for uid in known.keys() - set(opened.uids())]):
        Copy.objects.filter(pk__in=left).update(gone=True)


def take_arrivals(opened: OpenFolder, folder: Folder, run: Run) -> None:
    for batch in opened.fetch(opened.uids(start=folder.next_uid)):
        if batch:
            _take(folder, batch, run)


def _take(folder: Folder, batch: list[Fetched], run: Run) -> None:
    """The copies, their verdicts, their moves and the cursor are committed together or not at all."""
    account = folder.account
    prepared = [Prepared.of(item.raw, item.delivered_at) for item in batch]
    sorter = Sorter(folder, [item.mail for item in prepared]) if folder.role == Folder.Role.INBOX else None
    with transaction.atomic():
        messages = store(account.user, prepared).messages
        run.confirm()
        copies = Copy.objects.bulk_create(
            Copy(folder=folder, uid=item.uid, message=message, delivered_at=item.delivered_at)
            for item, message in zip(batch, messages, strict=True)
        )
        not_ours = journal.match_landings(folder, copies)
        if sorter:
            sorter.sort(not_ours)
        elif not_ours and folder.role == Folder.Role.JUNK and not versions.live(account.user):
            request_import(account)  # the first model may be waiting for just this spam
        folder.next_uid = batch[-1].uid + 1
        folder.save(update_fields=["next_uid"])
