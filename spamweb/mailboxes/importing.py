"""An account's slow work, done daily: its history, its weak labels, and retention."""

from contextlib import suppress
from functools import partial

from django.conf import settings
from django.db import transaction
from imapclient import IMAPClient

from spamweb.corpus import retention
from spamweb.jobs.running import Interrupted, Run
from spamweb.mailboxes import fetching, folders, journal, weak_labels
from spamweb.mailboxes.connection import using
from spamweb.mailboxes.fetching import Item
from spamweb.mailboxes.models import Account, Copy, Folder, Move
from spamweb.mailboxes.opening import open_checked
from spamweb.mailboxes.resting import sign_in_when_rested
from spamweb.mailboxes.scanning import keep, take_arrivals
from spamweb.training import versions
from spamweb.training.retraining import request_training

Role = Folder.Role

# Sent follows the folders of received mail, so that mail found in both is kept whole.
ORDER = (Role.JUNK, Role.INBOX, Role.ARCHIVE, Role.SENT, Role.ALL)


class _BudgetSpent(Interrupted):
    """Ends the fetching, and no more."""


def import_history(account: Account, run: Run) -> None:
    run.progress("Looking through the folders")
    with using(sign_in_when_rested(account), account) as client:
        folders.follow_archives(client, account)
        in_order = [folder for role in ORDER for folder in account.folders.filter(role=role).order_by("-name")]
        with suppress(_BudgetSpent):
            _History(client, account, run).fetch(in_order)
        for folder in in_order:
            opened = open_checked(client, folder)
            if folder.role == Role.ALL and not is_out_of_budget(account):
                take_arrivals(opened, run)  # the only place where Gmail shows mail that was archived
            weak_labels.after_the_wait(opened)
    _forget_old_mail(account)
    if weak_labels.are_newer_than_the_model(account.user) or not versions.live(account.user):
        request_training(account.user)


def is_out_of_budget(account: Account) -> bool:
    return bool(account.imported_bytes >= settings.IMPORT_BYTES_PER_DAY)


class _History:
    """Newest first. Each batch is committed with the folder's cursor, so the import resumes where it stopped."""

    def __init__(self, client: IMAPClient, account: Account, run: Run) -> None:
        self.client, self.account, self.run = client, account, run
        self.done = self.total = 0

    def fetch(self, in_order: list[Folder]) -> None:
        unfinished = [folder for folder in in_order if folder.import_below_uid > 1]
        self.total = sum(len(self._missing(folder)) for folder in unfinished)
        for folder in unfinished:
            uids = self._missing(folder)
            if uids and is_out_of_budget(self.account):
                raise _BudgetSpent
            fetching.read(open_checked(self.client, folder), uids, partial(self._keep, folder))
            _lower_cursor(folder, 1)

    def _missing(self, folder: Folder) -> list[int]:
        newest = open_checked(self.client, folder).newest(settings.IMPORT_PER_FOLDER)
        return [uid for uid in reversed(newest) if uid < folder.import_below_uid]

    def _keep(self, folder: Folder, items: list[Item], last_uid: int) -> None:
        with transaction.atomic():
            copies = keep(folder, items, self.run)
            read = {item.fetched.uid for item in items if b"\\Seen" in item.fetched.flags}
            weak_labels.at_first_sight(folder, copies, read)
            _lower_cursor(folder, last_uid)
            self.account.change(
                imported_bytes=self.account.imported_bytes + sum(len(item.fetched.raw) for item in items)
            )
        self.done += len(items)
        self.run.progress(f"Importing {folder.name}", self.done, max(self.done, self.total))
        if is_out_of_budget(self.account):
            raise _BudgetSpent
        self.run.give_way()


def _lower_cursor(folder: Folder, uid: int) -> None:
    Folder.objects.filter(pk=folder.pk, uid_validity=folder.uid_validity).update(import_below_uid=uid)


def _forget_old_mail(account: Account) -> None:
    user = account.user
    held = Copy.objects.filter(folder__account__user=user, folder__role=Role.QUARANTINE, gone=False)
    moving = journal.moves_of(user).filter(state__in=Move.OPEN)
    retention.enforce(user, spare=[held.values("message"), moving.values("copy__message")])
