"""One back-off for each account, shared by everything that signs in to it in the background."""

import re
from datetime import timedelta

from django.utils import timezone

from spamweb.errors import Problem
from spamweb.mailboxes.connection import secret_of, sign_in
from spamweb.mailboxes.models import Account
from spamweb.mailboxes.transport import Client
from spamweb.mailboxes.trouble import Refused, Revoked

# The first rest, and the longest. Each is twice the last.
AFTER_OUTAGE = timedelta(seconds=1), timedelta(minutes=5)
AFTER_REFUSAL = timedelta(minutes=2), timedelta(hours=6)
FOR_GOOD = timedelta(days=36_500)

_THROTTLED = re.compile(r"Suggested Backoff Time: (\d{1,7}) milliseconds")


def sign_in_when_rested(account: Account) -> Client:
    account.refresh_from_db(fields=["trouble", "failures", "resting_until"])
    if account.is_resting:
        raise Problem(account.trouble)
    try:
        client = sign_in(account, secret_of(account))
    except Problem as problem:
        note_failure(account, problem)
        raise
    note_success(account)
    return client


def note_failure(account: Account, problem: Problem) -> None:
    first, longest = AFTER_REFUSAL if isinstance(problem, Refused) else AFTER_OUTAGE
    rest = FOR_GOOD if isinstance(problem, Revoked) else min(first * 2 ** min(account.failures, 20), longest)
    if throttled := _THROTTLED.search(str(problem)):
        rest = max(rest, timedelta(milliseconds=int(throttled[1])))
    changes = {"trouble": str(problem), "failures": account.failures + 1, "resting_until": timezone.now() + rest}
    if isinstance(problem, Refused):
        changes["token_expires_at"] = timezone.now()  # the next try gets a new one
    # A failure with details that the user has since replaced does not count.
    Account.objects.filter(pk=account.pk, connected_at=account.connected_at).update(**changes)


def note_if_throttled(account: Account, problem: Problem) -> None:
    if _THROTTLED.search(str(problem)):
        note_failure(account, problem)


def note_success(account: Account) -> None:
    if account.failures:
        account.change(trouble="", failures=0)
