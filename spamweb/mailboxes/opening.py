"""Opens a folder, and starts afresh if the server has renumbered it."""

from django.db import transaction
from django.db.models import Q
from django.utils import timezone
from imapclient import IMAPClient

from classifier.parsing import parse
from spamweb.corpus.models import Message
from spamweb.errors import Problem
from spamweb.mailboxes.imap import OpenFolder
from spamweb.mailboxes.models import Copy, Folder, Move, Stumble

NEW_MAIL_SOUGHT = 500
NOT_KNOWN = 2**40  # above any UID: after a restore, all mail counts as history until we have looked


def open_checked(client: IMAPClient, folder: Folder, *, writable: bool = False) -> OpenFolder:
    if not Folder.objects.filter(pk=folder.pk, name=folder.name).exists():
        raise Problem(f"The folder {folder.name} is no longer in use.")
    opened = OpenFolder(client, folder, writable=writable)
    folder.refresh_from_db(fields=["uid_validity", "next_uid", "import_below_uid", "history_below_uid"])
    if opened.uid_validity != folder.uid_validity:
        _renumber(opened, _first_new_uid(opened) if folder.role == Folder.Role.INBOX else opened.next_uid)
    if folder.history_below_uid == NOT_KNOWN:
        present = _first_new_uid(opened)
        Folder.objects.filter(pk=folder.pk, history_below_uid=NOT_KNOWN).update(history_below_uid=present)
        folder.refresh_from_db(fields=["history_below_uid"])
    return opened


@transaction.atomic
def _renumber(opened: OpenFolder, present: int) -> None:
    """Forget every UID. What lies below `present` is history, which the import matches up by content."""
    folder = opened.folder
    folder.account.user.lock()
    if Folder.objects.filter(pk=folder.pk, uid_validity=folder.uid_validity).update(uid_validity=opened.uid_validity):
        void = Q(copy__folder=folder, state__in=Move.OPEN) | Q(target=folder, state__in=Move.IN_FLIGHT)
        Move.objects.filter(void).update(state=Move.State.DROPPED)
        Copy.objects.filter(copied_from__folder=folder).update(copied_from=None)
        Copy.objects.filter(folder=folder).update(gone=True)
        Stumble.objects.filter(folder=folder).delete()
        cursor = 1 if folder.role == Folder.Role.QUARANTINE else present  # whatever is held must be listed
        Folder.objects.filter(pk=folder.pk).update(next_uid=cursor, import_below_uid=cursor, history_below_uid=present)
        folder.account.change(import_due_at=timezone.now())
    folder.refresh_from_db(fields=["uid_validity", "next_uid", "import_below_uid", "history_below_uid"])


def _first_new_uid(opened: OpenFolder) -> int:
    """New mail is at the top of a renumbered inbox: unknown to us, and delivered since we last looked."""
    account = opened.folder.account
    last_look = (account.synced_at or account.connected_at).replace(microsecond=0)
    first = opened.next_uid
    for uid in reversed(opened.newest(NEW_MAIL_SOUGHT)):
        for one in opened.fetch([uid]):
            known = Message.objects.filter(user=account.user, digest=parse(one.raw).digest)
            if one.delivered_at < last_look or known.exists():
                return first
        first = uid
    return first
