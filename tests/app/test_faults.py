"""Servers, databases and messages that misbehave. Mail stays put, the user is told, and the rest goes on."""

import threading
from datetime import UTC, datetime
from unittest.mock import Mock

import pytest
from django.db import OperationalError, connection
from django.utils import timezone
from imapclient import IMAPClient

from spamweb.corpus.storing import Prepared
from spamweb.jobs.models import Job
from spamweb.mailboxes import backlog, credentials, journal, lifecycle, sessions
from spamweb.mailboxes.imap import OpenFolder
from spamweb.mailboxes.models import Account, Copy, Move, Stumble
from spamweb.mailboxes.tasks import sync_account
from tests.support import jobs, letters, servers
from tests.support.faults import around, drop_connection
from tests.support.mailbox import Mailbox
from tests.support.records import all_labels
from tests.support.relay import Relay


def test_renumbering_keeps_labels_refiles_nothing_and_misses_no_new_mail(ann, mailbox, connect, publish):
    publish(ann)
    mailbox.deliver(letters.spam(subject="history"), date=datetime(2026, 3, 1, tzinfo=UTC))
    account = connect(mailbox, "filter")
    mailbox.deliver(letters.spam(subject="released"), letters.spam(subject="junked"), letters.ham(subject="missed"))
    jobs.sync(account)
    mailbox.drag("released", "Junk", "INBOX")
    jobs.sync(account)
    for folder in ("INBOX", "Junk", "Quarantine"):
        mailbox.renumber(folder)
    mailbox.deliver(letters.spam(subject="new"))
    assert jobs.sync(account) + jobs.work("import") == ""
    assert (mailbox.subjects(), mailbox.subjects("Junk")) == (["history", "missed", "released"], ["junked", "new"])
    assert all_labels() == {"released": False}
    mailbox.drag("missed", "INBOX", "Junk")
    jobs.sync(account)
    assert all_labels() == {"released": False, "missed": True}


def test_a_renamed_target_is_found_again_with_its_waiting_moves(account, mailbox):
    mailbox.client.rename_folder("Junk", "Spam")
    mailbox.deliver(letters.spam(subject="waits"))
    assert "Cannot open the folder Junk" in jobs.sync(account)
    assert (mailbox.subjects(), backlog.pending(account.user) > 0) == (["waits"], True)
    lifecycle.reconnect(account)
    assert jobs.work("sync") == ""
    assert mailbox.subjects("Spam") == ["waits"]


def test_over_quota_mail_stays_and_the_user_is_told(ann, connect, publish):
    quota = "mail_plugins = quota\nplugin {\n quota = maildir\n quota_rule = *:messages=1\n}\n"
    with servers.dovecot(quota + "imap_capability = IMAP4rev1 UIDPLUS\n") as server:
        mailbox = Mailbox(server)
        publish(ann)
        account = connect(mailbox, "filter")
        mailbox.deliver(letters.spam(subject="stays"))
        assert "Quota exceeded" in jobs.sync(account)
        assert (mailbox.subjects(), mailbox.subjects("Junk")) == (["stays"], [])


def test_a_failing_database_leaves_the_cursor_and_the_mail(account, mailbox, monkeypatch):
    mailbox.deliver(letters.spam(subject="later"))
    with monkeypatch.context() as patch:
        patch.setattr(journal, "plan", Mock(side_effect=OperationalError("disk full")))
        assert "database could not be used" in jobs.sync(account)
    assert (mailbox.subjects(), account.folder("inbox").next_uid, Copy.objects.count()) == (["later"], 1, 0)
    assert jobs.work("sync") == ""
    assert mailbox.subjects("Junk") == ["later"]


@pytest.mark.django_db(transaction=True)
def test_a_task_that_is_delivered_many_times_moves_once(account, mailbox):
    def worker():
        sync_account.run(job.pk)
        connection.close()

    mailbox.deliver(letters.spam(subject="once"))
    lifecycle.request_sync(account)
    job = Job.objects.get(kind="sync")
    threads = [threading.Thread(target=worker) for _ in range(4)]
    for step in (threading.Thread.start, threading.Thread.join):
        for thread in threads:
            step(thread)
    assert (mailbox.subjects("Junk"), Move.objects.count()) == (["once"], 1)


@pytest.mark.parametrize("fault", ["refused", "hangs up", "empty", "unreadable"])
def test_a_poison_message_is_set_aside_and_tried_again_later(client, account, mailbox, monkeypatch, fault):
    def fetch(opened, uids, real=OpenFolder.fetch):
        if opened.folder.role != "inbox" or 2 not in uids:
            return real(opened, uids)
        if fault == "empty":
            return [one for one in real(opened, uids) if one.uid != 2]
        raise IMAPClient.Error("Internal error") if fault == "refused" else IMAPClient.AbortError("BYE")

    def prepare(raw, *arguments, real=Prepared.of, **options):
        if b"poison" in raw:
            raise RecursionError
        return real(raw, *arguments, **options)

    mailbox.deliver(*(letters.spam(subject=name) for name in ("before", "poison", "after")))
    with monkeypatch.context() as patch:
        patch.setattr(*((Prepared, "of", prepare) if fault == "unreadable" else (OpenFolder, "fetch", fetch)))
        assert "" in (jobs.sync(account) for _ in range(4))
    assert (mailbox.subjects(), mailbox.subjects("Junk")) == (["poison"], ["before", "after"])
    client.force_login(account.user)
    assert "could not be read" in client.get("/").text
    Stumble.objects.update(retry_at=timezone.now())
    assert jobs.sync(account) == ""
    assert (mailbox.subjects(), Stumble.objects.count()) == ([], 0)


def test_one_broken_fetch_sets_nothing_aside(account, mailbox, monkeypatch):
    mailbox.deliver(*map(letters.spam, range(3)))
    around(monkeypatch, "fetch", before=drop_connection)
    assert "broke off" in jobs.sync(account)
    assert jobs.sync(account) == ""
    assert (mailbox.subjects(), Stumble.objects.count()) == ([], 0)


@pytest.fixture
def relay(account, dovecot):
    with Relay(dovecot.port) as relay:
        account.change(port=relay.port)
        yield relay


def test_passes_share_one_login_until_it_dies(account, relay, monkeypatch):
    assert jobs.sync(account) + jobs.sync(account) == ""
    assert relay.connections == 1
    monkeypatch.setattr(sessions, "PROBE_SECONDS", 0.2)
    relay.silence()
    assert jobs.sync(account) == ""
    assert relay.connections == 2


def test_a_refused_login_rests_ever_longer_whoever_asks(account, relay):
    account.change(sealed_password=credentials.seal("outdated"))
    rests = []
    for attempt in (1, 2, 3):
        lifecycle.request_import(account)
        assert all("was refused" in error for error in (jobs.sync(account), jobs.sync(account), jobs.work("import")))
        backlog._has_unseen_mail(account)
        assert relay.connections == attempt
        rests.append(round((Account.objects.get().resting_until - timezone.now()).total_seconds() / 60))
        account.change(resting_until=timezone.now())
    assert rests == [2, 4, 8]


def test_a_server_that_names_a_pause_gets_it(account, mailbox, relay, monkeypatch):
    throttled = IMAPClient.Error("Request is throttled. Suggested Backoff Time: 90000 milliseconds")
    mailbox.deliver(letters.spam())
    around(monkeypatch, "fetch", before=Mock(side_effect=throttled))
    assert all("throttled" in jobs.sync(account) for _ in range(2))
    assert (relay.connections, Stumble.objects.count()) == (1, 0)
    assert 80 < (Account.objects.get().resting_until - timezone.now()).total_seconds() <= 90


def test_mail_counts_as_pending_from_its_delivery_until_it_is_sorted(account, mailbox):
    Job.objects.all().delete()
    assert backlog.pending(account.user) == 0
    mailbox.deliver(letters.spam())
    assert backlog.pending(account.user) == 1
    assert jobs.work("sync") == ""
    assert (backlog.pending(account.user), mailbox.subjects()) == (0, [])
