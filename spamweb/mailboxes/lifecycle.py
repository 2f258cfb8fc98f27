"""Connecting a mailbox, switching its filtering, and disconnecting it."""

from datetime import timedelta
from typing import Any

from django.db import transaction
from django.db.models import F
from django.utils import timezone

from spamweb.accounts.models import User
from spamweb.errors import Problem
from spamweb.jobs.models import Job
from spamweb.jobs.queue import enqueue
from spamweb.mailboxes import credentials, folders, journal
from spamweb.mailboxes.connection import connect
from spamweb.mailboxes.models import Account, Folder

IMPORT_EVERY = timedelta(days=1)


def add_account(user: User, *, password: str = "", **details: Any) -> Account:
    """The details are fields of an account. Raises ValidationError or Problem, and then stores nothing."""
    details.setdefault("sealed_password", credentials.seal(password))
    account = draft(user, **details)
    account.full_clean(exclude=["sealed_password"])  # a mailbox on the site's own server has none
    found = _survey(account)
    with transaction.atomic():
        account.save()
        folders.save(account, found)
        request_import(account)
    return account


def draft(user: User, *, host: str, port: int | None, security: str, login: str, **details: Any) -> Account:
    port = (993 if security == Account.Security.TLS else 143) if port is None else port
    return Account(user=user, host=host.strip().lower(), port=port, security=security, login=login.strip(), **details)


def reconnect(account: Account, password: str = "", **changes: Any) -> None:
    """Check the login, with whatever is new, and look for the folders again."""
    if password:
        changes |= {"sealed_password": credentials.seal(password), "oauth": "", "sealed_token": ""}
    vars(account).update(changes)
    found = _survey(account)
    now = timezone.now()
    with transaction.atomic():
        folders.save(account, found)
        account.change(**changes, connected_at=now, resting_until=now, trouble="", failures=0)
        request_sync(account)
        if account.folders.filter(import_below_uid__gt=1).exists():
            request_import(account)


def choose_folders(account: Account, roles: dict[str, str]) -> None:
    """Use just these folders, by name. What was learned from one that loses its role is forgotten."""
    in_use = account.folders.exclude(role__in=[Folder.Role.INBOX, Folder.Role.ALL]).values_list("name", flat=True)
    if all_mail := account.folders.filter(role=Folder.Role.ALL, name__in=roles).first():
        raise Problem(f"{all_mail.name} shows all your mail, held mail included, so it can have no other use.")
    reconnect(account, chosen_roles=account.chosen_roles | dict.fromkeys(in_use, "") | roles)


def start_filtering(account: Account) -> None:
    if account.mode == Account.Mode.FILTER:
        return
    account.mode = Account.Mode.FILTER
    found = _survey(account)
    inbox = next(folder for folder in found if folder.role == Folder.Role.INBOX)
    with transaction.atomic():
        folders.save(account, found)
        account.change(mode=Account.Mode.FILTER, filtering_since=timezone.now(), braked_at=None)
        account.folders.filter(role=Folder.Role.INBOX).update(history_below_uid=inbox.next_uid)
        request_sync(account)


@transaction.atomic
def stop_filtering(account: Account) -> None:
    account.user.lock()
    account.change(mode=Account.Mode.WATCH)
    journal.call_off_filing(account)


@transaction.atomic
def remove_account(account: Account) -> None:
    """Forget the login. The mailbox and what was learned from it stay as they are."""
    account.user.lock()
    Job.objects.filter(kind__in=[Job.Kind.SYNC, Job.Kind.IMPORT], subject_id=account.pk).delete()
    account.delete()


@transaction.atomic
def request_import(account: Account) -> None:
    now = timezone.now()
    accounts = Account.objects.filter(pk=account.pk)
    accounts.filter(budget_since__lte=now - IMPORT_EVERY).update(imported_bytes=0, budget_since=now)
    accounts.update(import_due_at=F("budget_since") + IMPORT_EVERY)
    enqueue(Job.Kind.IMPORT, account.user_id, account.pk)


def request_sync(account: Account, delay: float = 0) -> None:
    enqueue(Job.Kind.SYNC, account.user_id, account.pk, delay=delay)


def _survey(account: Account) -> list[Folder]:
    with connect(account) as client:
        found = folders.detect(client, account)
        return folders.create_missing(client, account, found) if account.mode == Account.Mode.FILTER else found
