"""Connections for background work. One is kept between passes, since a login is slow and providers count them."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime

from imapclient.exceptions import IMAPClientError

from spamweb.errors import Problem
from spamweb.mailboxes import resting
from spamweb.mailboxes.models import Account
from spamweb.mailboxes.transport import TIMEOUT, Client
from spamweb.mailboxes.trouble import while_connected

KEPT_SECONDS = 5 * 60
PROBE_SECONDS = 3

_kept: dict[tuple[int, datetime], tuple[Client, float]] = {}


@contextmanager
def session(account: Account) -> Iterator[Client]:
    key = account.pk, account.connected_at
    client, _ = _kept.pop(key, (None, 0))
    if client and (account.is_resting or not _answers(client)):
        client.hang_up()
        client = None
    client = client or resting.sign_in_when_rested(account)
    try:
        with while_connected(account):
            yield client
    except BaseException as error:
        if isinstance(error, Problem):
            resting.note_if_throttled(account, error)
        client.hang_up()
        raise
    if _kept.setdefault(key, (client, time.monotonic()))[0] is not client:
        client.hang_up()


def close_unused(seconds: float = KEPT_SECONDS) -> None:
    for key, (_, used_at) in _kept.copy().items():
        if time.monotonic() - used_at >= seconds and (kept := _kept.pop(key, None)):
            kept[0].hang_up()


def _answers(client: Client) -> bool:
    try:
        client.socket().settimeout(PROBE_SECONDS)
        client.noop()
        client.socket().settimeout(TIMEOUT.read)
    except (OSError, IMAPClientError):
        return False
    return True
