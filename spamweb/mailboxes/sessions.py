"""Connections for background work. One is kept between passes, since a login is slow and providers count them."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from typing import NamedTuple

from imapclient.exceptions import IMAPClientError

from spamweb.errors import Problem
from spamweb.mailboxes import resting
from spamweb.mailboxes.models import Account
from spamweb.mailboxes.transport import TIMEOUT, Client
from spamweb.mailboxes.trouble import while_connected

KEPT_SECONDS = 5 * 60
PROBE_SECONDS = 3


class _Kept(NamedTuple):
    client: Client
    connected_at: datetime  # the account's, when it signed in
    used_at: float


_kept: dict[int, _Kept] = {}


@contextmanager
def session(account: Account) -> Iterator[Client]:
    client = _take_kept(account) or resting.sign_in_when_rested(account)
    try:
        with while_connected(account):
            yield client
    except BaseException as error:
        if isinstance(error, Problem):
            resting.note_if_throttled(account, error)
        client.hang_up()
        raise
    if _kept.setdefault(account.pk, _Kept(client, account.connected_at, time.monotonic())).client is not client:
        client.hang_up()


def close_unused(seconds: float = KEPT_SECONDS) -> None:
    for pk, seen in _kept.copy().items():
        if time.monotonic() - seen.used_at >= seconds and (kept := _kept.pop(pk, None)):
            kept.client.hang_up()


def _take_kept(account: Account) -> Client | None:
    if kept := _kept.pop(account.pk, None):
        if kept.connected_at == account.connected_at and not account.is_resting and _answers(kept.client):
            return kept.client
        kept.client.hang_up()
    return None


def _answers(client: Client) -> bool:
    try:
        client.socket().settimeout(PROBE_SECONDS)
        client.noop()
        client.socket().settimeout(TIMEOUT.read)
    except (OSError, IMAPClientError):
        return False
    return True
