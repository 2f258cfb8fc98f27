from datetime import UTC, datetime, timedelta

from django.utils import timezone

from classifier.thresholds import Thresholds
from spamweb.corpus.models import Message
from spamweb.filtering import thresholds
from spamweb.jobs.models import Job
from spamweb.mailboxes import journal
from spamweb.mailboxes.corrections import correct
from tests.support import jobs, letters
from tests.support.records import all_labels, let_pass


def a_day_ends(account):
    account.change(import_due_at=timezone.now())
    assert jobs.sync(account) + jobs.work("import") == ""


def test_mail_that_lies_a_week_is_labelled_and_trained_on_once(account, mailbox, publish):
    mailbox.deliver(letters.ham(subject="read"), letters.ham(subject="thrown away"), flags=["\\Seen"])
    mailbox.deliver(letters.ham(subject="unread"), letters.spam(subject="ours"))
    mailbox.deliver(letters.spam(subject="provider's"), letters.spam(subject="purged"), folder="Junk")
    jobs.sync(account)
    let_pass(timedelta(days=6))
    a_day_ends(account)
    assert (all_labels(), Job.objects.filter(kind="train").count()) == ({}, 0)

    mailbox.delete(mailbox.select("thrown away", "INBOX"))
    mailbox.delete(mailbox.select("purged", "Junk"))
    let_pass(timedelta(days=1))
    a_day_ends(account)
    assert (all_labels(), Job.objects.filter(kind="train").count()) == ({"read": False, "provider's": True}, 1)

    Job.objects.all().delete()
    publish(account.user)
    a_day_ends(account)
    assert not Job.objects.filter(kind="train").exists()


def test_retention_drops_the_oldest_but_no_correction_and_nothing_held(ann, mailbox, connect, publish, settings):
    publish(ann)
    for year in range(2020, 2025):
        mailbox.deliver(letters.ham(subject=f"good {year}"), flags=["\\Seen"], date=datetime(year, 1, 1, tzinfo=UTC))
        mailbox.deliver(letters.spam(subject=f"spam {year}"), folder="Junk", date=datetime(year, 1, 1, tzinfo=UTC))
    account = connect(mailbox, "filter")
    correct(Message.objects.get(subject="good 2020"), is_spam=False)
    thresholds.choose(ann, Thresholds(0, 1))
    mailbox.deliver(*(letters.doubtful(f"held {n}") for n in range(4)))
    settings.KEPT_PER_CLASS = 2
    for _ in range(2):  # and what was dropped is not fetched again
        a_day_ends(account)
        assert sorted(all_labels()) == ["good 2020", "good 2023", "good 2024", "spam 2023", "spam 2024"]
    assert (journal.held(ann).count(), len(mailbox.subjects()), len(mailbox.subjects("Junk"))) == (4, 5, 5)
