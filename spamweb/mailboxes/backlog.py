"""Whether any of a user's mail is still to be sorted."""

from contextlib import suppress

from spamweb.accounts.models import User
from spamweb.errors import Problem
from spamweb.jobs import queue
from spamweb.mailboxes import journal
from spamweb.mailboxes.connection import using
from spamweb.mailboxes.lifecycle import request_sync
from spamweb.mailboxes.models import Account, Folder, Move
from spamweb.mailboxes.resting import sign_in_when_rested


def pending(user: User) -> int:
    """Jobs, or failing that, mailboxes with work in them. Servers are asked only if the answer would be 0."""
    if count := _recorded(user):
        return count
    behind = [account for account in Account.objects.filter(user=user) if _has_unseen_mail(account)]
    for account in behind:
        request_sync(account)
    # Counted again: a sync may have moved the cursors meanwhile, and not be done.
    return _recorded(user) or len(behind)


def _recorded(user: User) -> int:
    moving = journal.moves_of(user).filter(state__in=Move.OPEN).values("target__account").distinct()
    return queue.pending(user).count() or moving.count()


def _has_unseen_mail(account: Account) -> bool:
    with suppress(Problem), using(sign_in_when_rested(account), account) as client:
        for folder in account.folders.exclude(role=Folder.Role.ALL):
            status = client.folder_status(folder.name, ["UIDVALIDITY", "UIDNEXT"])
            if status[b"UIDVALIDITY"] != folder.uid_validity or status[b"UIDNEXT"] > folder.next_uid:
                return True
    return False
