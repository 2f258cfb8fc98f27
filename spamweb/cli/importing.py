"""`spamweb import`."""

from argparse import Namespace

from spamweb.accounts.users import find_user
from spamweb.cli.terminal import note, progress_bar
from spamweb.corpus import labels
from spamweb.corpus.importing import import_files
from spamweb.errors import Problem
from spamweb.training.retraining import request_training


def import_mail(arguments: Namespace) -> None:
    user = find_user(arguments.user)
    is_spam = arguments.label and arguments.label == "spam"
    with progress_bar() as progress:
        report = import_files(user, arguments.paths, is_spam, lambda done: progress("Importing", done, 0))
    if report.labelled and not labels.counts(user).missing:
        request_training(user, delay=5)  # the other class's import often follows at once
    for skipped in report.skipped:
        note(f"skipped {skipped.path}: {skipped.reason}")
    print(f"{report.added} added, {report.known} known, {len(report.skipped)} skipped")
    if not report.added + report.known:
        raise Problem("No message was imported.")
