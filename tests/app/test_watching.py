"""The watcher's connection, against a real server."""

import threading
import time
from contextlib import contextmanager

import pytest

from spamweb.jobs.models import Job
from spamweb.mailboxes import idling, watching
from tests.support import jobs, letters, servers
from tests.support.mailbox import Mailbox
from tests.support.relay import Relay
from tests.support.servers import eventually

pytestmark = pytest.mark.django_db(transaction=True)


@contextmanager
def watched(account, port):
    over = threading.Event()
    with Relay(port) as relay:
        account.change(port=relay.port)
        supervisor = watching.Supervisor()
        thread = threading.Thread(target=supervisor.run, args=(over,))
        thread.start()
        try:
            work_until(lambda: True)
            yield relay
        finally:
            over.set()
            thread.join()
            relay.cut()
            for watcher in supervisor.watchers.values():
                watcher.join()


def work_until(is_done):
    """Do only the syncs that the watcher asks for."""
    waiting = Job.objects.filter(kind="sync", state="waiting")
    eventually(lambda: waiting.exists() and not jobs.work("sync") and is_done(), 20)


def test_a_connection_cut_during_a_burst_is_replaced_and_all_mail_is_sorted_once(account, mailbox, dovecot):
    with watched(account, dovecot.port) as relay:
        mailbox.deliver(*map(letters.spam, range(10)))
        relay.cut()
        mailbox.deliver(*map(letters.spam, range(10)))
        work_until(lambda: not mailbox.subjects())
        time.sleep(1)
        assert (len(mailbox.subjects("Junk")), relay.connections) == (20, 4)  # the watcher and the sync, twice each


def test_a_connection_that_dies_silently_is_noticed(account, mailbox, dovecot, monkeypatch):
    monkeypatch.setattr(idling, "POLL_SECONDS", 0.2)
    monkeypatch.setattr(idling, "ANSWER_SECONDS", 0.5)
    monkeypatch.setattr("spamweb.mailboxes.sessions.PROBE_SECONDS", 0.2)
    with watched(account, dovecot.port) as relay:
        relay.silence()
        mailbox.deliver(letters.spam())
        work_until(lambda: not mailbox.subjects())


def test_a_server_without_idle_and_the_other_folders_are_polled(ann, connect, publish, monkeypatch):
    monkeypatch.setattr(idling, "POLL_SECONDS", 0.1)
    monkeypatch.setattr(idling, "POLL_WITHOUT_IDLE_SECONDS", 0.1)
    with servers.dovecot("imap_capability = IMAP4rev1 MOVE\n") as server:
        mailbox = Mailbox(server)
        publish(ann)
        with watched(connect(mailbox, "filter"), server.port):
            mailbox.deliver(letters.spam())
            work_until(lambda: not mailbox.subjects())
            time.sleep(0.5)
            Job.objects.all().delete()
            mailbox.deliver(letters.ham(), folder="Sent")
            work_until(ann.acquaintance_set.exists)
