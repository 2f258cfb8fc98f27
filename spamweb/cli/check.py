"""`spamweb check`."""

import sys
from argparse import Namespace
from functools import partial

from django.db import connections

from classifier.files import Found, Skipped, Unparsed, in_batches, parsed, unparsed_in
from classifier.parallel import in_parallel
from spamweb.accounts.users import find_user
from spamweb.cli.terminal import note, printable
from spamweb.corpus import labels
from spamweb.errors import Problem
from spamweb.filtering.verdicts import Filter, Known


def check(arguments: Namespace) -> None:
    user = find_user(arguments.user)
    filter_ = Filter.of(user, with_bert=arguments.model == "full", explains=False)
    if filter_ is None:
        raise Problem(f"{user.username} has no model yet. {labels.counts(user).missing or 'Run `spamweb train`.'}")
    checked, work = 0, partial(_check, filter_, Known.of(user))
    connections.close_all()  # or the workers would share them
    for rows, skips in in_parallel(work, in_batches(unparsed_in(arguments.paths))):
        for skip in skips:
            note(f"skipped {skip}")
        sys.stdout.writelines(rows)
        checked += len(rows)
    if not checked:
        raise Problem("No message could be read.")


def _check(filter_: Filter, known: Known, batch: list[Unparsed | Skipped]) -> tuple[list[str], list[Skipped]]:
    items = list(map(parsed, batch))
    readable = [item for item in items if isinstance(item, Found)]
    judged = zip(readable, filter_.check([found.mail for found in readable], known), strict=True)
    rows = [f"{judgement.outcome}\t{judgement.score}\t{printable(found.place.path)}\n" for found, judgement in judged]
    return rows, [item for item in items if isinstance(item, Skipped)]
