"""One pass over an account: see what has changed, and make the moves that are due."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.db.models import Min
from django.utils import timezone
from imapclient import IMAPClient

from spamweb.errors import Problem
from spamweb.jobs.running import Run
from spamweb.mailboxes import drags, fetching, folders, journal, moving, sessions
from spamweb.mailboxes.lifecycle import request_import, request_sync
from spamweb.mailboxes.models import Account, Folder, Move
from spamweb.mailboxes.opening import open_checked
from spamweb.mailboxes.resting import note_if_throttled
from spamweb.mailboxes.scanning import note_departures, take_arrivals, take_set_aside
from spamweb.mailboxes.sorting import TIME_TO_DELETE

Role = Folder.Role

# Sent comes early so that an answer finds its thread, and Junk so that mail dragged from there is known.
URGENT = (Role.SENT, Role.JUNK, Role.QUARANTINE, Role.INBOX)
PER_PASS = 160  # of one folder, so that a bulk of mail in one holds up neither the others nor other accounts
LOOK_FOR_DELETION_SECONDS = 2


def sync(account: Account, run: Run) -> None:
    started_at = timezone.now()
    with sessions.session(account) as client:
        one_pass = _Pass(client, account, run)
        one_pass.do()
    if Account.objects.filter(pk=account.pk, import_due_at__lte=timezone.now()).exists():
        request_import(account)
    if one_pass.problems:
        note_if_throttled(account, one_pass.problems[0])
        raise one_pass.problems[0]
    account.change(synced_at=started_at)
    if one_pass.more_waiting:
        request_sync(account)
    elif drags.unsettled(account).filter(seen_at__gt=timezone.now() - TIME_TO_DELETE).exists():
        request_sync(account, delay=LOOK_FOR_DELETION_SECONDS)  # no watcher sees a flag outside the inbox
    elif due_at := journal.open_moves(account).aggregate(at=Min("due_at"))["at"]:
        request_sync(account, delay=(due_at - timezone.now()).total_seconds())


class _Pass:
    def __init__(self, client: IMAPClient, account: Account, run: Run) -> None:
        self.client, self.account, self.run = client, account, run
        self.folders = {folder.pk: folder for folder in account.folders.all()}
        self.problems: list[Problem] = []
        self.blocked: set[tuple[int, int]] = set()
        self.more_waiting = False

    def do(self) -> None:
        self._find_earlier_moves()
        for folder in self._having(*URGENT):
            self._scan(folder, PER_PASS)
        self._settle_and_move()
        has_left = False
        for folder in self._having(Role.JUNK, Role.QUARANTINE):  # a move from the inbox checks for itself
            with self._noting():
                has_left |= note_departures(open_checked(self.client, folder))
        if has_left or self.problems:  # it may have gone to an archive folder that is new
            self._follow_archives()
        for folder in self._having(Role.ARCHIVE):
            if not has_left and self.run.is_asked_for_again():
                break  # new mail goes first
            self._scan(folder, PER_PASS)
        for folder in self._having(*URGENT, Role.ARCHIVE):
            if fetching.due(folder).exists():
                with self._noting():
                    take_set_aside(open_checked(self.client, folder), self.run)
                    self.more_waiting |= fetching.due(folder).exists()
        self._settle_and_move()

    def _find_earlier_moves(self) -> None:
        """Since a pass was cut short, a person may have moved its mail anywhere. Its targets are read first."""
        unfinished = journal.open_moves(self.account).exclude(state=Move.State.PLANNED, due_at__gt=timezone.now())
        if targets := set(unfinished.values_list("target", flat=True)):
            for folder in sorted(self._having(*drags.PLACES), key=lambda folder: folder.pk not in targets):
                self._scan(folder, PER_PASS if folder.role == Role.INBOX else None)

    def _scan(self, folder: Folder, at_most: int | None) -> None:
        try:
            self.more_waiting |= take_arrivals(open_checked(self.client, folder), self.run, at_most)
        except Problem as problem:
            if folder.role == Role.ARCHIVE:  # people rename and delete these freely
                self._follow_archives()
            if folder.pk in self.folders:
                self.problems.append(problem)

    def _follow_archives(self) -> None:
        folders.follow_archives(self.client, self.account)
        self.folders = {folder.pk: self.folders.get(folder.pk, folder) for folder in self.account.folders.all()}

    def _settle_and_move(self) -> None:
        with self._noting():
            drags.settle(self.client, self.account, self.run)
        # A move can lead to another: it may find new mail, or a decision made while it was in flight.
        while routes := self._routes() - self.blocked:
            route = min(routes)
            self.blocked.add(route)
            with self._noting():
                moving.carry_out(self.client, self.folders[route[0]], self.folders[route[1]], self.run)
                self.blocked.remove(route)

    def _routes(self) -> set[tuple[int, int]]:
        moves = moving.due(self.account).filter(copy__folder__in=self.folders, target__in=self.folders)
        return set(moves.values_list("copy__folder", "target"))

    def _having(self, *roles: Role) -> list[Folder]:
        return [folder for role in roles for folder in self.folders.values() if folder.role == role]

    @contextmanager
    def _noting(self) -> Iterator[None]:
        """Trouble with one folder does not hold up the others."""
        try:
            yield
        except Problem as problem:
            self.problems.append(problem)
