"""One pass over an account: see what has changed, then make the moves that are due."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.utils import timezone

from spamweb.errors import Problem
from spamweb.jobs.running import Run
from spamweb.mailboxes.connection import connect
from spamweb.mailboxes.models import Account, Folder, Move
from spamweb.mailboxes.moving import carry_out
from spamweb.mailboxes.scanning import WATCHED, note_departures, open_checked, take_arrivals


def sync(account: Account, run: Run) -> None:
    folders = {folder.pk: folder for role in WATCHED for folder in account.folders.filter(role=role)}
    problems: list[Problem] = []
    with connect(account) as client:
        for folder in folders.values():
            with _noting(problems):
                opened = open_checked(client, folder)
                if folder.role != Folder.Role.INBOX:  # too large to list each time; a move checks for itself
                    note_departures(opened, folder)
                take_arrivals(opened, folder, run)
        blocked: set[tuple[int, int]] = set()
        # A move can lead to another: it may find new mail, or a decision made while it was in flight.
        while routes := _routes(folders) - blocked:
            route = min(routes)
            blocked.add(route)
            with _noting(problems):
                carry_out(client, folders[route[0]], folders[route[1]], run)
                blocked.remove(route)
    if problems:
        raise problems[0]
    Account.objects.filter(pk=account.pk).update(synced_at=timezone.now())


def _routes(folders: dict[int, Folder]) -> set[tuple[int, int]]:
    moves = Move.objects.filter(copy__folder__in=folders, target__in=folders, state__in=Move.OPEN)
    return set(moves.values_list("copy__folder", "target"))


@contextmanager
def _noting(problems: list[Problem]) -> Iterator[None]:
    """Trouble with one folder does not hold up the others."""
    try:
        yield
    except Problem as problem:
        problems.append(problem)
