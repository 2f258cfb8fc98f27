"""Learning from what a person does in their own mail app, and from nothing else."""

from datetime import UTC, datetime, timedelta

import pytest
from django.utils import timezone

from classifier.thresholds import Thresholds
from spamweb.corpus.models import Message
from spamweb.filtering import thresholds
from spamweb.filtering.models import Acquaintance
from spamweb.filtering.verdicts import Filter
from spamweb.jobs.models import Job
from spamweb.mailboxes import journal, lifecycle
from spamweb.mailboxes.corrections import correct
from spamweb.mailboxes.models import Move
from tests.support import jobs, letters, servers
from tests.support.mailbox import Mailbox
from tests.support.records import all_labels, decisions, let_pass

LONG_AGO = datetime(2026, 3, 1, tzinfo=UTC)
either_way = pytest.mark.parametrize("by_copying", [False, True])


@pytest.fixture
def mailbox(dovecot):
    return Mailbox(dovecot, ("Junk", "Sent", "Archive", "Trash", "Work"))


@pytest.fixture
def deliver(account, mailbox):
    def deliver(*messages, **options):
        mailbox.deliver(*messages, **options)
        assert jobs.sync(account) == ""

    return deliver


@pytest.fixture
def drag(mailbox, deliver):
    return lambda *arguments: mailbox.drag(*arguments) or deliver()


@either_way
def test_each_drag_teaches_its_lesson_and_the_mail_stays(account, mailbox, deliver, by_copying):
    cases = {
        ("INBOX", "Junk"): True,
        ("Quarantine", "Junk"): True,
        ("Junk", "INBOX"): False,
        ("Junk", "Archive"): False,
        ("Quarantine", "INBOX"): False,
        ("Quarantine", "Archive"): False,
        **dict.fromkeys([("INBOX", "Archive"), ("INBOX", "Quarantine"), ("Junk", "Quarantine")]),
        **dict.fromkeys([("INBOX", "Trash"), ("Junk", "Trash"), ("Quarantine", "Trash")]),
    }
    for source, cut_offs in {"INBOX": (1, 1), "Quarantine": (0, 1), "Junk": (0, 0)}.items():
        thresholds.choose(account.user, Thresholds(*cut_offs))
        deliver(*(letters.doubtful(" to ".join(case)) for case in cases if case[0] == source))
    for case in cases:
        mailbox.drag(" to ".join(case), *case, by_copying)
    deliver()
    assert all_labels() == {" to ".join(case): lesson for case, lesson in cases.items() if lesson is not None}
    assert all(" to ".join(case) in mailbox.subjects(case[1]) for case in cases)
    assert Job.objects.filter(kind="train", state="waiting").count() == 1


def test_a_copy_counts_once_its_original_is_deleted_and_keeps_its_unread_state(mailbox, deliver):
    deliver(letters.spam(subject="wanted"))
    mailbox.client.copy(mailbox.select("wanted", "Junk"), "INBOX")
    deliver()
    assert decisions() == {}
    mailbox.client.delete_messages(mailbox.select("wanted", "Junk"))
    deliver()
    assert decisions() == {"wanted": False}
    assert not Move.objects.filter(state__in=Move.OPEN).exists()
    assert [flags for _, flags, _ in mailbox.contents().values()] == [set()]


def test_a_purge_long_after_a_copy_is_no_drag(mailbox, deliver):
    deliver(letters.spam(subject="copied"))
    let_pass(timedelta(minutes=5))
    mailbox.client.copy(mailbox.select("copied", "Junk"), "INBOX")
    deliver()
    let_pass(timedelta(days=30))
    mailbox.delete(mailbox.select("copied", "Junk"))
    deliver()
    assert (all_labels(), mailbox.subjects()) == ({}, ["copied"])


def test_a_purge_and_a_second_delivery_are_no_release(mailbox, deliver):
    raw = letters.spam(subject="again")
    deliver(raw, date=LONG_AGO)
    mailbox.delete(mailbox.select("again", "Junk"))
    deliver()
    assert not correct(Message.objects.get(), is_spam=True)  # it is gone
    Message.objects.get().label.delete()
    deliver(raw)
    assert (all_labels(), mailbox.subjects("Junk")) == ({}, ["again"])


@pytest.mark.parametrize("route", [b"", b"Received: by another.example\n"])
def test_a_double_delivery_in_one_second_is_filed_twice(mailbox, deliver, route):
    raw = letters.spam(subject="twice")
    deliver(raw, date=LONG_AGO)
    deliver(route + raw, date=LONG_AGO)
    assert mailbox.subjects() == ([] if route else ["twice"])  # the very same bytes wait for a deletion first
    Move.objects.update(due_at=timezone.now())
    deliver()
    assert (all_labels(), mailbox.subjects("Junk")) == ({}, ["twice", "twice"])


def test_a_second_delivery_to_junk_is_no_report(mailbox, deliver):
    raw = letters.ham(subject="good")
    deliver(raw, date=LONG_AGO)
    mailbox.delete(mailbox.select("good", "INBOX"))
    deliver(raw, folder="Junk")
    assert all_labels() == {}


def test_the_last_drag_stands_even_by_way_of_other_folders(mailbox, deliver, drag):
    deliver(letters.spam(subject="x"))
    drag("x", "Junk", "Trash")
    drag("x", "Trash", "INBOX")
    assert decisions() == {"x": False}
    drag("x", "INBOX", "Work")
    drag("x", "Work", "INBOX")
    assert mailbox.subjects() == ["x"]
    drag("x", "INBOX", "Junk")
    assert (decisions(), mailbox.subjects("Junk")) == ({"x": True}, ["x"])


def test_archive_folders_may_come_and_go(mailbox, deliver, drag):
    deliver(letters.spam(subject="wanted"))
    mailbox.client.create_folder("Archive.2027")
    drag("wanted", "Junk", "Archive.2027")
    assert decisions() == {"wanted": False}
    mailbox.client.delete_folder("Archive.2027")
    deliver()


@either_way
@pytest.mark.parametrize("target", ["Junk", "Archive"])
def test_a_drag_during_scoring_wins(account, mailbox, deliver, monkeypatch, by_copying, target):
    def drag_first(*arguments, check=Filter.check):
        monkeypatch.setattr(Filter, "check", check)
        mailbox.drag("x", "INBOX", target, by_copying)
        return check(*arguments)

    thresholds.choose(account.user, Thresholds(0, 1))
    monkeypatch.setattr(Filter, "check", drag_first)
    deliver(letters.doubtful("x"))
    deliver()
    assert (mailbox.subjects(target), mailbox.subjects("Quarantine")) == (["x"], [])
    assert decisions() == ({"x": True} if target == "Junk" else {})


def test_a_shared_or_missing_message_id_ties_nothing_together(account, mailbox, deliver, drag, outsider, publish):
    def with_id(subject, line):
        return b"".join(
            line if old.startswith(b"Message-ID") else old for old in letters.spam(0, subject).splitlines(1)
        )

    same = b"Message-ID: <same@x.example>\n"
    deliver(with_id("a", same), with_id("b", b""))
    drag("a", "Junk", "INBOX")
    drag("b", "Junk", "INBOX")
    deliver(with_id("c", same), with_id("d", b""))
    assert (mailbox.subjects(), mailbox.subjects("Junk")) == (["a", "b"], ["c", "d"])

    publish(outsider)
    his = Mailbox(mailbox.server)
    his_account = lifecycle.add_account(outsider, password=servers.PASSWORD, mode="filter", **his.details)
    his.deliver(with_id("a", same))
    jobs.sync(his_account)
    assert his.subjects("Junk") == ["a"]


def test_all_mail_is_never_a_move_nor_a_label_for_held_mail(ann, connect, publish):
    with servers.dovecot("namespace inbox {\n mailbox Archive {\n special_use = \\All \\Archive\n}\n}\n") as server:
        mailbox = Mailbox(server, ("Junk", "Archive"))
        publish(ann)
        account = connect(mailbox, "filter")
        thresholds.choose(ann, Thresholds(0, 1))
        held, archived = letters.doubtful("held"), letters.ham(subject="archived")
        mailbox.deliver(held, date=LONG_AGO)
        mailbox.deliver(held, archived, folder="Archive", flags=["\\Seen"], date=LONG_AGO)
        jobs.sync(account)
        assert journal.held(ann).count() == 1
        mailbox.delete(mailbox.select("held", "Quarantine"))
        for _ in range(2):
            lifecycle.request_import(account)
            assert jobs.sync(account) + jobs.work("import") == ""
            let_pass(timedelta(days=8))
        assert (all_labels(), decisions()) == ({"archived": False}, {})


def test_newly_sent_mail_makes_acquaintances(deliver):
    deliver(letters.letter("Hello", "Text", "me@home.example", Cc="new@friends.example"), folder="Sent")
    assert Acquaintance.objects.filter(kind="recipient", value="new@friends.example").exists()
