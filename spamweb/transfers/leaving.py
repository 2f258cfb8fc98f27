"""Disabling a user, and deleting one with everything that is stored of them. No mail server is touched."""

from django.db import transaction
from django.db.models import QuerySet

from spamweb.accounts import invitations
from spamweb.accounts.models import User
from spamweb.corpus.models import Message
from spamweb.errors import Problem
from spamweb.jobs.models import Job
from spamweb.jobs.queue import enqueue
from spamweb.jobs.running import Run
from spamweb.mailboxes import lifecycle
from spamweb.mailboxes.models import Account

_BATCH = 500


@transaction.atomic
def disable(user: User) -> None:
    """Filtering is switched off too, or enabling them again would move all the mail that came meanwhile."""
    admins = list(User.objects.select_for_update(no_key=True).filter(is_staff=True, is_active=True).order_by("pk"))
    if admins == [user] and User.objects.filter(is_active=True).exclude(pk=user.pk).exists():
        raise Problem("The other users need an admin. Invite another admin first.")
    _set_active(user, False)
    for account in Account.objects.filter(user=user):
        lifecycle.stop_filtering(account)


def enable(user: User) -> None:
    if invitations.is_waiting(user) or erasures().filter(user=user).exists():
        raise Problem(f"{user} has not been disabled, so there is nothing to enable.")
    _set_active(user, True)


def require_name(user: User, typed: str) -> None:
    if typed.strip().casefold() != user.username.casefold():
        raise Problem(f"Nothing was deleted. Type the name {user} to confirm.")


@transaction.atomic
def delete(user: User) -> None:
    """Access ends at once. The rest can be much, and is left to a job."""
    disable(user)
    user.set_unusable_password()
    user.save(update_fields=["password"])
    Account.objects.filter(user=user).update(sealed_password="", sealed_token="")
    Job.objects.filter(user=user).exclude(kind=Job.Kind.ERASE).delete()
    enqueue(Job.Kind.ERASE, user.pk)


def erasures() -> QuerySet[Job]:
    return Job.objects.filter(kind=Job.Kind.ERASE)


def erase(user: User, run: Run) -> None:
    """In short transactions, so that other users' mail is sorted meanwhile."""
    messages = Message.objects.filter(user=user)
    while ids := list(messages.values_list("pk", flat=True)[:_BATCH]):
        run.confirm()
        with transaction.atomic():
            Message.objects.filter(pk__in=ids).only("pk").delete()
        run.give_way()
    with transaction.atomic():
        user.lock()
        user.delete()


def _set_active(user: User, is_active: bool) -> None:
    user.is_active = is_active
    user.save(update_fields=["is_active"])
    user.touch()
