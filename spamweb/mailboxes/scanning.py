"""Keeps our picture of a folder true: what has come, and what has left."""

from functools import partial

from django.db import transaction
from django.utils import timezone

from spamweb.corpus.storing import store
from spamweb.filtering.acquaintances import note_sent
from spamweb.jobs.running import Run
from spamweb.mailboxes import drags, fetching, journal
from spamweb.mailboxes.fetching import Item
from spamweb.mailboxes.imap import OpenFolder, chunks
from spamweb.mailboxes.models import Copy, Folder
from spamweb.mailboxes.rescuing import Rescuer
from spamweb.mailboxes.sorting import Sorter
from spamweb.training import versions

Role = Folder.Role


def note_departures(opened: OpenFolder) -> bool:
    """Returns whether anything has left."""
    present = Copy.objects.filter(folder=opened.folder, gone=False, uid__lt=opened.next_uid)
    known = dict(present.values_list("uid", "pk"))
    left = [known[uid] for uid in known.keys() - set(opened.uids(start=min(known)))] if known else []
    for ids in chunks(left):
        Copy.objects.filter(pk__in=ids).update(gone=True)
    return bool(left)


def take_arrivals(opened: OpenFolder, run: Run, at_most: int | None = None) -> bool:
    """Returns whether more is waiting."""
    folder = opened.folder
    uids = opened.uids(start=folder.next_uid)
    fetching.read(opened, uids[:at_most], partial(_take, folder, run))
    if more := at_most is not None and len(uids) > at_most:
        _advance(folder, uids[at_most])
    else:
        _advance(folder, opened.next_uid)
    return more


def take_set_aside(opened: OpenFolder, run: Run) -> None:
    fetching.read_again(opened, partial(_take, opened.folder, run))


def keep(folder: Folder, items: list[Item], run: Run) -> list[Copy]:
    """Store a batch, inside the caller's transaction. Returns the copies that are new."""
    user = folder.account.user
    messages = store(user, [item.prepared for item in items]).messages
    run.confirm()
    if folder.role == Role.SENT:
        note_sent(user, [item.prepared.mail for item in items])
    copies = [item.copy_in(folder, message) for item, message in zip(items, messages, strict=True)]
    present = Copy.objects.filter(folder=folder, gone=False, uid__in=[copy.uid for copy in copies])
    known = set(present.values_list("uid", flat=True))
    return Copy.objects.bulk_create(copy for copy in copies if copy.uid not in known)


def _take(folder: Folder, run: Run, items: list[Item], last_uid: int) -> None:
    """The copies, their verdicts, their moves and the cursor are committed together or not at all."""
    account, mails = folder.account, [item.prepared.mail for item in items]
    # Models run here, ahead of the transaction.
    sorter = Sorter(folder, mails) if folder.role == Role.INBOX else None
    rescuer = Rescuer(folder, items) if folder.role == Role.JUNK else None
    with transaction.atomic():
        copies = keep(folder, items, run)
        if folder.role in drags.PLACES:
            delivered, doubtful = drags.trace(folder, journal.match_landings(folder, copies))
            delivered = journal.catch_up(delivered)
            if sorter:
                sorter.sort(delivered, doubtful)
            if rescuer:
                rescuer.consider(delivered)
        if copies and folder.role in (Role.JUNK, Role.ARCHIVE) and not versions.live(account.user):
            account.change(import_due_at=timezone.now())  # the first model may be waiting for just this mail
        _advance(folder, last_uid + 1)


def _advance(folder: Folder, next_uid: int) -> None:
    if next_uid > folder.next_uid:
        folder.next_uid = next_uid
        Folder.objects.filter(pk=folder.pk, uid_validity=folder.uid_validity).update(next_uid=next_uid)
