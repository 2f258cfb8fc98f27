"""`spamweb import`."""

import sys
from argparse import Namespace

from classifier.files import opened
from spamweb.accounts.models import User
from spamweb.accounts.users import find_user
from spamweb.cli.terminal import note, progress_bar
from spamweb.corpus.importing import Report
from spamweb.errors import Problem
from spamweb.transfers import importing

_REPLIES = {"ham": False, "h": False, "good": False, "spam": True, "s": True, "": None}


def import_mail(arguments: Namespace) -> None:
    user = find_user(arguments.user)
    report, added_before = _one_pass(user, arguments, {}), 0
    if sys.stdin and sys.stdin.isatty() and sys.stderr.isatty():
        replies = {folder: _ask(folder, count) for folder, count in report.unclear.items()}
        if answers := {folder: is_spam for folder, is_spam in replies.items() if is_spam is not None}:
            report, added_before = _one_pass(user, arguments, answers), report.added
    for explanation in report.explanations():
        note(f"skipped {explanation}")
    for folder, count in report.unclear.items():
        note(f"skipped {count} in {folder}: nothing tells whether that is spam; import it with --as ham or --as spam")
    added, known = report.counts(added_before)
    print(f"{added} added, {known} known, {report.skipped + report.unclear.total()} skipped")
    if not added + known:
        raise Problem("No message was imported.")


def _one_pass(user: User, arguments: Namespace, answers: dict[str, bool]) -> Report:
    is_spam = arguments.label and arguments.label == "spam"
    with progress_bar() as progress:

        def show(report: Report) -> None:
            progress("Importing", report.added + report.known, 0)

        return importing.import_mail(user, opened(arguments.paths), is_spam, answers, show)


def _ask(folder: str, count: int) -> bool | None:
    while True:
        note(f"{folder}: {count} message{'s' * (count > 1)}. Type ham or spam, or just Enter to leave that out.")
        if (reply := sys.stdin.readline().strip().lower()) in _REPLIES:
            return _REPLIES[reply]
