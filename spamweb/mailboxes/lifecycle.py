"""Connecting a mailbox, switching its filtering, and disconnecting it."""

from django.db import transaction
from django.db.models import QuerySet

from spamweb.accounts.models import User
from spamweb.jobs.models import Job
from spamweb.jobs.queue import enqueue
from spamweb.mailboxes import credentials, folders
from spamweb.mailboxes.connection import connect
from spamweb.mailboxes.models import Account, Folder, Move


def add_account(
    user: User, *, host: str, port: int | None, security: str, login: str, password: str, mode: str = Account.Mode.WATCH
) -> Account:
    """Raises ValidationError or Problem, and then stores nothing."""
    account = Account(
        user=user,
        host=host.strip().lower(),
        port=(993 if security == Account.Security.TLS else 143) if port is None else port,
        security=security,
        login=login.strip(),
        sealed_password=credentials.seal(password),
        mode=mode,
    )
    account.full_clean()
    found = _survey(account)
    with transaction.atomic():
        account.save()
        folders.save(account, found)
        request_import(account)
    return account


def reconnect(account: Account, password: str = "") -> None:
    """Check the login, with a new password if one is given, and look for the folders again."""
    if password:
        account.sealed_password = credentials.seal(password)
    found = _survey(account)
    with transaction.atomic():
        account.save(update_fields=["sealed_password"])
        folders.save(account, found)
        request_sync(account)
        if _jobs(account).filter(kind=Job.Kind.IMPORT, state=Job.State.WAITING).exists():
            request_import(account)  # it need not wait out its last failure


def start_filtering(account: Account) -> None:
    if account.mode == Account.Mode.FILTER:
        return
    account.mode = Account.Mode.FILTER
    found = _survey(account)
    inbox = next(folder for folder in found if folder.role == Folder.Role.INBOX)
    with transaction.atomic():
        account.user.lock()
        account.save(update_fields=["mode"])
        folders.save(account, found)
        account.folders.filter(role=Folder.Role.INBOX).update(filter_from_uid=inbox.next_uid)
        request_sync(account)


@transaction.atomic
def stop_filtering(account: Account) -> None:
    account.user.lock()
    account.mode = Account.Mode.WATCH
    account.save(update_fields=["mode"])
    planned = Move.objects.filter(target__account=account, cause=Move.Cause.FILTER, state=Move.State.PLANNED)
    planned.update(state=Move.State.DROPPED)


@transaction.atomic
def remove_account(account: Account) -> None:
    """Forget the login. The mailbox and what was learned from it stay as they are."""
    account.user.lock()
    _jobs(account).delete()
    account.delete()


def request_import(account: Account) -> None:
    enqueue(Job.Kind.IMPORT, account.user_id, account.pk)


def request_sync(account: Account) -> None:
    enqueue(Job.Kind.SYNC, account.user_id, account.pk)


def _survey(account: Account) -> list[Folder]:
    with connect(account) as client:
        found = folders.detect(client)
        return folders.create_missing(client, found) if account.mode == Account.Mode.FILTER else found


def _jobs(account: Account) -> QuerySet[Job]:
    return Job.objects.filter(kind__in=[Job.Kind.SYNC, Job.Kind.IMPORT], subject_id=account.pk)
