from datetime import UTC, datetime

import pytest

from classifier.judging import Judgement
from classifier.thresholds import Thresholds
from spamweb.corpus.models import Label, Message
from spamweb.corpus.storing import Prepared, store
from spamweb.filtering import rules, thresholds
from spamweb.filtering.models import Verdict
from spamweb.filtering.verdicts import Filter
from spamweb.jobs import queue
from spamweb.mailboxes import journal, lifecycle
from spamweb.mailboxes.corrections import correct, correct_all
from spamweb.training.models import Artifact
from tests.support import jobs, letters

LONG_AGO = datetime(2026, 3, 1, tzinfo=UTC)


@pytest.fixture
def held(account, mailbox):
    thresholds.choose(account.user, Thresholds(0, 1))
    mailbox.deliver(letters.doubtful("held"))
    assert jobs.sync(account) == ""
    assert mailbox.subjects("Quarantine") == ["held"]
    return journal.held(account.user).get().message


def test_mail_goes_three_ways_and_teaches_nothing(account, mailbox):
    thresholds.choose(account.user, Thresholds(0.01, 0.9))
    mailbox.deliver(letters.ham(subject="good"), letters.doubtful("unsure"), letters.spam(subject="bad"))
    assert jobs.sync(account) == ""
    assert [mailbox.subjects(name) for name in ("INBOX", "Quarantine", "Junk")] == [["good"], ["unsure"], ["bad"]]
    assert not Label.objects.exists()
    assert all(verdict.reasons and verdict.version.number == 1 for verdict in Verdict.objects.all())


def test_rules_come_before_the_model_and_belong_to_their_owner(account, mailbox, outsider):
    rules.add(account.user, "allow", None, "deals.example")
    rules.add(account.user, "block", None, "ex@friends.example")
    rules.add(outsider, "block", None, "friends.example")
    mailbox.deliver(letters.spam(subject="allowed"), letters.ham(subject="blocked", sender="Ex <EX@friends.example>"))
    mailbox.deliver(letters.ham(subject="good"))
    jobs.sync(account)
    assert (mailbox.subjects(), mailbox.subjects("Junk")) == (["allowed", "good"], ["blocked"])


def test_switching_on_moves_only_mail_that_comes_afterwards(ann, mailbox, connect, publish):
    publish(ann)
    mailbox.deliver(letters.spam(subject="history"))
    account = connect(mailbox)
    mailbox.deliver(letters.spam(subject="watched"))
    jobs.sync(account)
    mailbox.deliver(letters.spam(subject="not yet seen"))
    lifecycle.start_filtering(account)
    mailbox.deliver(letters.spam(subject="new"))
    jobs.sync(account)
    assert mailbox.subjects("Junk") == ["new"]
    assert Verdict.objects.filter(outcome="junk").count() == 3


def test_switching_off_stops_the_moves(account, mailbox):
    lifecycle.stop_filtering(account)
    mailbox.deliver(letters.spam())
    jobs.sync(account)
    assert mailbox.subjects("Junk") == []


@pytest.mark.parametrize(("is_spam", "folder"), [(False, "INBOX"), (True, "Junk")])
def test_a_decision_moves_labels_and_retrains(account, mailbox, held, is_spam, folder):
    before = list(mailbox.contents("Quarantine").values())
    correct(held, is_spam=is_spam)
    assert not journal.held(account.user)
    assert jobs.work("sync") + jobs.sync(account) == ""
    assert list(mailbox.contents(folder).values()) == before
    assert mailbox.subjects("Quarantine") == []
    assert Label.objects.values_list("is_spam", "source").get() == (is_spam, Label.Source.DECISION)
    assert queue.pending(account.user).get().kind == "train"


def test_the_last_of_two_quick_decisions_wins(account, mailbox, held):
    correct(held, is_spam=True)
    correct(held, is_spam=False)
    jobs.work("sync")
    assert (mailbox.subjects(), mailbox.subjects("Junk")) == (["held"], [])


def test_junked_mail_can_be_released_and_stays_released_when_it_comes_again(account, mailbox):
    raw = letters.spam(subject="wanted")
    mailbox.deliver(raw, date=LONG_AGO)
    jobs.sync(account)
    correct(Message.objects.get(), is_spam=False)
    mailbox.deliver(raw)
    jobs.sync(account)
    assert mailbox.subjects() == ["wanted", "wanted"]


def test_mail_dragged_back_is_not_filed_again(account, mailbox, held):
    mailbox.drag("held", "Quarantine", "INBOX")
    jobs.sync(account)
    assert mailbox.subjects() == ["held"]
    assert not journal.held(account.user)


def test_spam_that_is_delivered_twice_is_junked_twice(account, mailbox):
    raw = letters.spam(subject="again")
    for date in (LONG_AGO, None):
        mailbox.deliver(raw, date=date)
        jobs.sync(account)
    assert mailbox.subjects("Junk") == ["again", "again"]


def test_a_broken_model_leaves_mail_to_be_sorted_by_the_next(account, mailbox, publish):
    Artifact.objects.update(weights=b"broken")
    mailbox.deliver(letters.spam(subject="waits"))
    assert "cannot be read" in jobs.sync(account)
    assert mailbox.subjects() == ["waits"]
    publish(account.user)
    assert jobs.sync(account) == ""
    assert mailbox.subjects("Junk") == ["waits"]


def test_a_missing_target_leaves_mail_in_place_until_the_user_reconnects(account, mailbox):
    mailbox.client.delete_folder("Junk")
    mailbox.deliver(letters.spam(subject="stays"))
    assert "Cannot open the folder Junk" in jobs.sync(account)
    assert mailbox.subjects() == ["stays"]
    lifecycle.reconnect(account)
    assert jobs.work("sync") == ""
    assert mailbox.subjects("Junk") == ["stays"]


@pytest.mark.parametrize(("is_spam", "folder"), [(False, "INBOX"), (True, "Junk")])
def test_mail_held_at_delivery_follows_a_decision_made_before_we_saw_its_folder(account, mailbox, is_spam, folder):
    mailbox.deliver(raw := letters.doubtful("held by Sieve"), letters.doubtful("undecided"), folder="Quarantine")
    [message] = store(account.user, [Prepared.of(raw)]).messages
    Filter.of(account.user).verdict(message, Judgement("quarantine", 0.5, "mlp", []), by_server=True).save()
    assert "will be moved" in correct_all(account.user, [message], is_spam=is_spam).note
    assert jobs.work("sync") == ""
    assert (mailbox.subjects(folder), mailbox.subjects("Quarantine")) == (["held by Sieve"], ["undecided"])
