"""One switch that stops all filtering for a user, and leaves each mailbox's own as it is."""

from django.db import transaction

from spamweb.accounts.models import User
from spamweb.filtering.models import Pause
from spamweb.mailboxes import journal
from spamweb.mailboxes.models import Account


@transaction.atomic
def pause(user: User) -> None:
    user.lock()
    Pause.objects.get_or_create(user=user)
    user.touch()
    for account in Account.objects.filter(user=user):
        journal.call_off_filing(account)


def resume(user: User) -> None:
    """Mail that came meanwhile has had its verdict, and stays where it is."""
    Pause.objects.filter(user=user).delete()
    user.touch()
