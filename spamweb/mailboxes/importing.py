"""Brings an account's history into its owner's corpus. It resumes by fetching only what has no copy yet."""

from django.db import transaction

from classifier.thresholds import Outcome
from spamweb.corpus import labels
from spamweb.corpus.models import Label
from spamweb.corpus.storing import Prepared, store
from spamweb.filtering.acquaintances import note_sent
from spamweb.jobs.running import Run
from spamweb.mailboxes.connection import connect
from spamweb.mailboxes.imap import Fetched, OpenFolder
from spamweb.mailboxes.models import Account, Copy, Folder
from spamweb.mailboxes.scanning import WATCHED, open_checked
from spamweb.training.retraining import request_training

MAX_PER_FOLDER = 10_000

# In order of import. Sent follows the folders of received mail, so that mail found in both is kept whole.
_SOURCES = {
    Folder.Role.JUNK: Label.Source.JUNK,
    Folder.Role.INBOX: Label.Source.READ,
    Folder.Role.ARCHIVE: Label.Source.ARCHIVED,
    Folder.Role.SENT: Label.Source.SENT,
    Folder.Role.ALL: Label.Source.READ,  # it holds unread inbox mail too
}


def import_history(account: Account, run: Run) -> None:
    run.progress("Looking through the folders")
    folders = [folder for role in _SOURCES for folder in account.folders.filter(role=role).order_by("name")]
    with connect(account) as client:
        done, total = 0, sum(len(_missing(open_checked(client, folder), folder)) for folder in folders)
        for folder in folders:
            opened = open_checked(client, folder)
            for batch in opened.fetch(_missing(opened, folder)):
                done += len(batch)
                _keep(folder, batch, run)
                run.progress(f"Importing {folder.name}", done, max(done, total))
            _label(opened, folder)
    request_training(account.user)


def _missing(opened: OpenFolder, folder: Folder) -> list[int]:
    """Newest first."""
    uids = opened.uids()[-MAX_PER_FOLDER:]
    known = set(Copy.objects.filter(folder=folder, gone=False).values_list("uid", flat=True))
    # In a watched folder, what lies past the cursor is new mail, which is not ours to take.
    return [uid for uid in reversed(uids) if uid not in known and (folder.role not in WATCHED or uid < folder.next_uid)]


def _keep(folder: Folder, batch: list[Fetched], run: Run) -> None:
    prepared = [Prepared.of(item.raw, item.delivered_at, outgoing=folder.role == Folder.Role.SENT) for item in batch]
    with transaction.atomic():
        messages = store(folder.account.user, prepared).messages
        run.confirm()
        if folder.role == Folder.Role.SENT:
            note_sent(folder.account.user, [item.mail for item in prepared])
        Copy.objects.bulk_create(
            [
                Copy(folder=folder, uid=item.uid, message=message, delivered_at=item.delivered_at)
                for item, message in zip(batch, messages, strict=True)
            ],
            ignore_conflicts=True,
        )


def _label(opened: OpenFolder, folder: Folder) -> None:
    source = _SOURCES[Folder.Role(folder.role)]
    uids = set(opened.uids("SEEN") if source == Label.Source.READ else opened.uids())
    # What we called spam ourselves is no evidence, wherever it lies.
    copies = Copy.objects.filter(folder=folder, gone=False).exclude(
        message__verdict__outcome__in=[Outcome.JUNK, Outcome.QUARANTINE]
    )
    ids = [message for uid, message in copies.values_list("uid", "message") if uid in uids]
    labels.label(folder.account.user, ids, is_spam=source == Label.Source.JUNK, source=source)
