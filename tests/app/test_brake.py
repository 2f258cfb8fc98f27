from datetime import timedelta

import pytest
from django.utils import timezone

from classifier.thresholds import Outcome, Thresholds
from spamweb.filtering import thresholds
from spamweb.filtering.verdicts import Filter
from spamweb.mailboxes import lifecycle
from spamweb.mailboxes.models import Account
from tests.support import jobs, letters
from tests.support.records import decisions


@pytest.fixture
def account(ann, mailbox, connect, publish):
    """With good mail on record, from ten people."""
    publish(ann)
    mailbox.deliver(*(letters.ham(n, sender=f"p{n % 10}@friends.example") for n in range(30)), flags=["\\Seen"])
    return connect(mailbox, "filter")


def test_a_flood_of_spam_is_filed_to_the_last(account, mailbox):
    mailbox.deliver(*map(letters.spam, range(200)))
    assert jobs.sync(account) + jobs.sync(account) == ""
    assert (len(mailbox.subjects("Junk")), Account.objects.get().mode) == (200, "filter")


def test_a_filter_that_junks_everything_is_stopped_and_its_moves_can_be_undone(client, account, mailbox):
    thresholds.choose(account.user, Thresholds(0, 0))
    for number in range(12):
        mailbox.deliver(letters.ham(number, sender="stranger@x.example"))
        jobs.sync(account)
    assert len(mailbox.subjects("Junk")) == 8
    client.force_login(account.user)
    assert "was paused" in client.get("/").text

    period = {"since": timezone.now() - timedelta(hours=1), "until": timezone.now()}
    assert "Putting back 8 messages" in client.post("/moves/", period, follow=True).text
    assert jobs.work("sync") + jobs.sync(account) == ""
    assert (len(mailbox.subjects()), mailbox.subjects("Junk"), decisions()) == (42, [], {})

    thresholds.choose_preset(account.user, thresholds.Preset.BALANCED)
    lifecycle.start_filtering(Account.objects.get())
    mailbox.deliver(letters.spam(subject="bad"))
    jobs.sync(account)
    assert mailbox.subjects("Junk") == ["bad"]
    assert "was paused" not in client.get("/").text


def test_a_model_that_fails_only_on_new_mail_is_stopped_too(account, mailbox, monkeypatch):
    def misled(filter_, mails, check=Filter.check):
        judgements = zip(mails, check(filter_, mails), strict=True)
        return [one._replace(outcome=Outcome.JUNK) if mail.header("x-new") else one for mail, one in judgements]

    monkeypatch.setattr(Filter, "check", misled)
    mailbox.deliver(*(letters.ham(n, sender=f"p{n}@friends.example", X_New="relay") for n in range(10)))
    jobs.sync(account)
    assert (mailbox.subjects("Junk"), Account.objects.get().mode) == ([], "watch")
