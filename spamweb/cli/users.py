"""`spamweb user` and `spamweb account`."""

from argparse import Namespace
from collections.abc import Iterator
from contextlib import contextmanager

from allauth.mfa.models import Authenticator
from django.contrib.auth.password_validation import validate_password
from django.core.exceptions import ValidationError
from django.db import transaction

from spamweb.accounts import aliases, tokens, users
from spamweb.audit import log
from spamweb.cli.terminal import note, printable, read_password
from spamweb.errors import Problem
from spamweb.mailboxes import lifecycle
from spamweb.signin import enrolling


def add_user(arguments: Namespace) -> None:
    password = read_password(arguments)
    with _explained(), transaction.atomic():
        user = users.add_user(arguments.name, password, admin=arguments.admin)
        users.set_address(user, arguments.email)
    print(f"Created {'admin' if user.is_staff else 'user'} {user.username}.")


def set_password(arguments: Namespace) -> None:
    user, password = users.find_user(arguments.user), read_password(arguments)
    with _explained():
        validate_password(password, user)
    user.set_password(password)
    user.save(update_fields=["password"])
    print(f"Set the password of {user.username}.")


def enrol(arguments: Namespace) -> None:
    failures = 0
    for name in arguments.names:
        try:
            with _explained():
                print(f"Enrolled {enrolling.enrol(name, admin=arguments.admin).username}.")
        except Problem as problem:
            note(f"{name}: {problem}")
            failures += 1
    if failures:
        raise Problem(f"{failures} of {len(arguments.names)} could not be enrolled.")


def alias(arguments: Namespace) -> None:
    user = users.find_user(arguments.user)
    with transaction.atomic():
        for name in arguments.aliases:
            if not arguments.remove:
                aliases.add(user, name)
            elif user.aliases.filter(name=name.strip().lower()).exists():
                aliases.remove(name)
            else:
                raise Problem(f"{name!r} is no alias of {user.username}.")
        if arguments.aliases:
            log.record(None, log.Action.ALIAS, user)
    for name in user.aliases.order_by("name").values_list("name", flat=True):
        print(printable(name))


def token(arguments: Namespace) -> None:
    user = users.find_user(arguments.user)
    secret = tokens.issue(user, arguments.name)
    log.record(None, log.Action.TOKEN_CREATED, user)
    print(secret)


def reset_two_factor(arguments: Namespace) -> None:
    user = users.find_user(arguments.user)
    Authenticator.objects.filter(user=user).delete()
    log.record(None, log.Action.TWO_FACTOR_RESET, user)
    print(f"{user.username} now signs in without a second factor.")


def add_account(arguments: Namespace) -> None:
    user = users.find_user(arguments.user)
    details = {name: getattr(arguments, name) for name in ("host", "port", "security", "login", "mode")}
    with _explained():
        account = lifecycle.add_account(user, password=read_password(arguments), by_operator=True, **details)
    print(f"Connected {account.login} on {account.host}, in {account.mode} mode.")
    for folder in account.folders.order_by("pk"):
        print(f"  {folder.role:<11}{printable(folder.name)}")
    print("Its import is queued, and runs while `spamweb serve` does.")


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except ValidationError as error:
        raise Problem(" ".join(error.messages)) from error
