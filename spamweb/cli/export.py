"""`spamweb export`."""

from argparse import Namespace

from spamweb.accounts.users import find_user
from spamweb.corpus.models import Message
from spamweb.errors import Problem
from spamweb.transfers import exporting


def export(arguments: Namespace) -> None:
    user = find_user(arguments.user)
    try:
        with arguments.file.open("xb") as file:
            try:
                file.writelines(exporting.export(user))
                file.flush()
            except BaseException:  # half an export must not pass for a backup
                arguments.file.unlink()
                raise
    except OSError as error:
        raise Problem(f"Cannot write {arguments.file}: {error.strerror}.") from error
    print(f"{Message.objects.filter(user=user).count()} exported")
