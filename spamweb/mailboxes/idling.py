"""Waits on one connection for changes in a mailbox. It uses no database."""

import threading
from collections.abc import Callable, Sequence
from contextlib import suppress

from spamweb.errors import Problem
from spamweb.mailboxes.transport import Client
from spamweb.mailboxes.trouble import refusal_as

# IDLE covers the inbox alone. This often it is renewed, which shows up a dead connection, and the rest is polled.
POLL_SECONDS = 10.0
POLL_WITHOUT_IDLE_SECONDS = 1.0
ANSWER_SECONDS = 20
BURST_SECONDS = 0.05


def wait_for_changes(client: Client, others: Sequence[str], wake: Callable[[], None], over: threading.Event) -> None:
    client.select_folder("INBOX", readonly=True)
    can_idle, has_changed = client.has_capability("IDLE"), True
    seen = _look_at(client, others)
    quiet_seconds = 0.0
    while not over.is_set():
        if can_idle:
            client.idle()
        if has_changed:
            wake()  # after IDLE has begun, so that no mail can fall between the two
        has_changed = _idle(client) if can_idle else _poll(client, over)
        quiet_seconds += POLL_SECONDS if can_idle else POLL_WITHOUT_IDLE_SECONDS
        if has_changed:
            over.wait(BURST_SECONDS)  # a burst shares a sync
        elif quiet_seconds >= POLL_SECONDS:
            before, seen, quiet_seconds = seen, _look_at(client, others), 0
            has_changed = seen != before or client.heard_of_changes()


def _idle(client: Client) -> bool:
    heard = client.heard_of_changes()
    news = client.idle_check(0 if heard else POLL_SECONDS)
    client.socket().settimeout(ANSWER_SECONDS)
    client.idle_done()  # raises if the connection has ended, which the check does not
    return client.heard_of_changes() or heard or not all(line[0] == b"OK" for line in news)


def _poll(client: Client, over: threading.Event) -> bool:
    over.wait(POLL_WITHOUT_IDLE_SECONDS)
    client.noop()
    return client.heard_of_changes()


def _look_at(client: Client, names: Sequence[str]) -> dict[str, object]:
    seen = {}
    for name in names:
        with suppress(Problem), refusal_as(name):  # the sync tells the user about a missing folder
            seen[name] = client.folder_status(name, ["UIDVALIDITY", "UIDNEXT", "MESSAGES"])
    return seen
