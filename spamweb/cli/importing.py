"""`spamweb import`."""

from argparse import Namespace

from classifier.files import opened
from spamweb.accounts.users import find_user
from spamweb.cli.terminal import note, progress_bar
from spamweb.errors import Problem
from spamweb.transfers import importing


def import_mail(arguments: Namespace) -> None:
    user = find_user(arguments.user)
    is_spam = arguments.label and arguments.label == "spam"
    with progress_bar() as progress:
        report = importing.import_mail(
            user,
            opened(arguments.paths),
            is_spam,
            {},
            lambda report: progress("Importing", report.added + report.known, 0),
        )
    for skip in report.skips:
        note(f"skipped {skip}")
    for reason, count in report.reasons.items():
        note(f"skipped {count} more: {reason}")
    for folder, count in report.unclear.items():
        note(f"skipped {count} in {folder}: nothing tells whether that is spam; import it with --as ham or --as spam")
    print(f"{report.added} added, {report.known} known, {report.skipped + report.unclear.total()} skipped")
    if not report.added + report.known:
        raise Problem("No message was imported.")
