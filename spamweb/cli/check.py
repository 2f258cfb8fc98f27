"""`spamweb check`."""

from argparse import Namespace

from classifier.files import Found, in_batches, messages_in
from spamweb.accounts.users import find_user
from spamweb.cli.terminal import note, printable
from spamweb.corpus import labels
from spamweb.errors import Problem
from spamweb.filtering.verdicts import Filter


def check(arguments: Namespace) -> None:
    user = find_user(arguments.user)
    filter_ = Filter.of(user, with_bert=arguments.model == "full", explains=False)
    if filter_ is None:
        raise Problem(f"{user.username} has no model yet. {labels.counts(user).missing or 'Run `spamweb train`.'}")
    checked = 0
    for batch in in_batches(messages_in(arguments.paths)):
        readable = []
        for item in batch:
            if isinstance(item, Found):
                readable.append(item)
            else:
                note(f"skipped {item}")
        for found, judgement in zip(readable, filter_.check([found.mail for found in readable]), strict=True):
            print(f"{judgement.outcome}\t{judgement.score}\t{printable(found.place.path)}")
        checked += len(readable)
    if not checked:
        raise Problem("No message could be read.")
