"""Waits for changes in every inbox, and asks for a sync when there is one."""

import logging
import threading

from django.db import DatabaseError, connection
from imapclient import IMAPClient

from spamweb.errors import Problem
from spamweb.jobs.running import retry_delay, stopping
from spamweb.mailboxes.connection import connect
from spamweb.mailboxes.lifecycle import request_sync
from spamweb.mailboxes.models import Account

POLL_SECONDS = 60  # also how often IDLE is renewed, which shows up a connection that died silently
LOOK_FOR_ACCOUNTS_SECONDS = 1

log = logging.getLogger(__name__)


def start() -> None:
    threading.Thread(target=_supervise, name="watchers", daemon=True).start()


def _supervise() -> None:
    """Keep one thread for each account, and replace it when the password changes."""
    watchers: dict[tuple[int, str], threading.Event] = {}
    while not stopping.is_set():
        try:
            accounts = {(account.pk, account.sealed_password): account for account in Account.objects.all()}
        except DatabaseError as error:
            log.warning("Could not list the accounts: %s", error)
            connection.close()
        else:
            for key in watchers.keys() - accounts.keys():
                watchers.pop(key).set()
            for key in accounts.keys() - watchers.keys():
                watchers[key] = threading.Event()
                threading.Thread(target=_watch, args=(accounts[key], watchers[key]), daemon=True).start()
        stopping.wait(LOOK_FOR_ACCOUNTS_SECONDS)


def _watch(account: Account, over: threading.Event) -> None:
    failures = 0
    while not over.is_set():
        try:
            with connect(account) as client:
                client.select_folder("INBOX", readonly=True)
                while not over.is_set():
                    _wait_for_change(client, account, over)
                    failures = 0
        except Problem:
            if not failures:
                _wake(account)  # the sync shows the user what is wrong, and keeps trying
        except Exception:
            log.exception("The watcher of account %s failed", account.pk)
        failures += 1
        over.wait(retry_delay(failures))


def _wait_for_change(client: IMAPClient, account: Account, over: threading.Event) -> None:
    if not client.has_capability("IDLE"):
        _wake(account)
        over.wait(POLL_SECONDS)
        client.noop()
        return
    client.idle()
    _wake(account)  # after IDLE has begun, so that no mail can fall between the two
    client.idle_check(POLL_SECONDS)
    client.idle_done()
    over.wait(0.05)  # a burst shares a sync


def _wake(account: Account) -> None:
    try:
        if Account.objects.filter(pk=account.pk).exists():
            request_sync(account)
    except DatabaseError as error:
        log.warning("Could not queue a sync of account %s: %s", account.pk, error)
    finally:
        connection.close()  # watchers are many, and mostly idle
