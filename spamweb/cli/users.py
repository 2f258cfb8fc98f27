"""`spamweb user add` and `spamweb account add`."""

from argparse import Namespace

from django.core.exceptions import ValidationError

from spamweb.accounts import users
from spamweb.cli.terminal import printable, read_password
from spamweb.errors import Problem
from spamweb.mailboxes import lifecycle


def add_user(arguments: Namespace) -> None:
    try:
        user = users.add_user(arguments.name, read_password(arguments), admin=arguments.admin)
    except ValidationError as error:
        raise Problem(" ".join(error.messages)) from error
    print(f"Created {'admin' if user.is_staff else 'user'} {user.username}.")


def add_account(arguments: Namespace) -> None:
    user = users.find_user(arguments.user)
    details = {name: getattr(arguments, name) for name in ("host", "port", "security", "login", "mode")}
    try:
        account = lifecycle.add_account(user, password=read_password(arguments), by_operator=True, **details)
    except ValidationError as error:
        raise Problem(" ".join(error.messages)) from error
    print(f"Connected {account.login} on {account.host}, in {account.mode} mode.")
    for folder in account.folders.order_by("pk"):
        print(f"  {folder.role:<11}{printable(folder.name)}")
    print("Its import is queued, and runs while `spamweb serve` does.")
