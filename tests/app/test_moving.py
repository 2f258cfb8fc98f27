"""A move, on servers with and without the extensions for it, cut short at each of its steps."""

from datetime import UTC, datetime

import pytest
from django.db import OperationalError
from imapclient import IMAPClient

from spamweb.corpus.models import Label, Message
from spamweb.mailboxes.corrections import correct
from spamweb.mailboxes.models import Move
from spamweb.mailboxes.undoing import undo
from tests.support import jobs, letters, servers
from tests.support.faults import around, drop_connection
from tests.support.mailbox import Mailbox
from tests.support.records import decisions

COMMANDS = {
    "MOVE UIDPLUS": ["move"],
    "UIDPLUS": ["copy", "delete_messages", "uid_expunge"],
    "": ["copy", "delete_messages"],
}


@pytest.fixture(scope="module", params=COMMANDS)
def server(request):
    with servers.dovecot(f"imap_capability = IMAP4rev1 {request.param}\n") as server:
        yield server, COMMANDS[request.param]


@pytest.fixture
def mailbox(server):
    return Mailbox(server[0])


def test_a_move_keeps_bytes_flags_and_date_and_spares_what_the_user_flagged_deleted(account, mailbox):
    mailbox.deliver(letters.ham(), flags=["\\Deleted"])
    mailbox.deliver(letters.spam(), flags=["\\Flagged"], date=datetime(2026, 3, 1, tzinfo=UTC))
    before = mailbox.contents()
    assert jobs.sync(account) == ""
    assert list(mailbox.contents("Junk").values()) == [before[2]]
    assert mailbox.contents()[1] == before[1]
    assert mailbox.subjects() == []


@pytest.mark.parametrize("moment", ["before", "after"])
def test_a_move_cut_short_at_any_step_is_finished_exactly_once(account, mailbox, server, monkeypatch, moment):
    for command in server[1]:
        mailbox.deliver(letters.spam(subject=command))
        around(monkeypatch, command, **{moment: drop_connection})
        assert "broke off" in jobs.sync(account)
        assert jobs.sync(account) == ""
    assert (mailbox.subjects(), mailbox.subjects("Junk")) == ([], server[1])
    assert set(Move.objects.values_list("state", flat=True)) == {"done"}
    assert not Label.objects.exists()


def test_a_release_while_the_move_is_in_flight_wins(account, mailbox, server, monkeypatch):
    mailbox.deliver(letters.spam(subject="wanted"))
    around(monkeypatch, server[1][0], before=lambda: correct(Message.objects.get(), is_spam=False))
    assert jobs.sync(account) == ""
    assert (mailbox.subjects(), mailbox.subjects("Junk")) == (["wanted"], [])


def test_mail_that_the_user_took_away_first_is_left_alone(account, mailbox, server, monkeypatch):
    mailbox.deliver(letters.spam())
    around(monkeypatch, server[1][0], before=drop_connection)
    jobs.sync(account)
    mailbox.client.select_folder("INBOX")
    mailbox.client.delete_messages([1])
    assert jobs.sync(account) == ""
    assert mailbox.subjects("Junk") == []


def test_a_renumbered_folder_voids_its_moves(account, mailbox, server, monkeypatch):
    mailbox.deliver(letters.spam())
    jobs.sync(account)
    correct(Message.objects.get(), is_spam=False)
    mailbox.client.delete_folder("Junk")
    mailbox.client.create_folder("Junk")
    mailbox.deliver(letters.spam(subject="now has that UID"), folder="Junk")
    assert jobs.sync(account) == ""
    assert mailbox.subjects("Junk") == ["now has that UID"]


def test_a_crash_between_the_move_and_its_record_moves_nothing_twice(account, mailbox, server, monkeypatch):
    def lose_the_database():
        raise OperationalError

    mailbox.deliver(letters.spam(subject="once"))
    around(monkeypatch, server[1][0], after=lose_the_database)
    assert "database could not be used" in jobs.sync(account)
    assert Move.objects.get().state == "started"
    assert jobs.sync(account) == ""
    assert (mailbox.subjects(), mailbox.subjects("Junk")) == ([], ["once"])
    assert (Move.objects.get().state, Label.objects.count()) == ("done", 0)


def test_a_command_that_fails_halfway_is_made_good_message_by_message(account, mailbox, server, monkeypatch):
    def only_the_first():
        mailbox.client.select_folder("INBOX")
        getattr(mailbox.client, server[1][0])([1], "Junk")
        raise IMAPClient.Error("Out of disk space")

    mailbox.deliver(*(letters.spam(subject=name) for name in "abc"))
    around(monkeypatch, server[1][0], before=only_the_first)
    assert "could not be moved to Junk: Out of disk space" in jobs.sync(account)
    assert jobs.sync(account) == ""
    assert (mailbox.subjects(), mailbox.subjects("Junk")) == ([], ["a", "b", "c"])
    assert not Label.objects.exists()


def test_mail_rescued_from_a_half_made_move_exists_once_and_is_released(account, mailbox, server, monkeypatch):
    mailbox.deliver(letters.spam(subject="wanted"))
    around(monkeypatch, server[1][0], after=drop_connection)
    jobs.sync(account)
    mailbox.drag("wanted", "Junk", "INBOX")
    assert jobs.sync(account) == ""
    assert (mailbox.subjects(), mailbox.subjects("Junk")) == (["wanted"], [])
    assert decisions() == {"wanted": False}


def test_an_undo_while_the_move_is_in_flight_turns_it_round(account, mailbox, server, monkeypatch):
    mailbox.deliver(letters.spam(subject="back"))
    around(monkeypatch, server[1][0], before=lambda: undo(account.user, Move.objects.all()))
    assert jobs.sync(account) == ""
    assert (mailbox.subjects(), mailbox.subjects("Junk"), decisions()) == (["back"], [], {})
