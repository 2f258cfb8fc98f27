from datetime import timedelta

import pytest
from django.db.models import F
from django.test import Client

from classifier.thresholds import Thresholds
from spamweb.accounts.models import User
from spamweb.corpus.models import Label
from spamweb.filtering import rules, thresholds
from spamweb.jobs import queue
from spamweb.jobs.models import Job
from spamweb.mailboxes.models import Account
from spamweb.training import versions
from tests.support import jobs, letters
from tests.support.pages import act, press, words
from tests.support.records import decisions

NEW = {"password": "a long pass phrase", "again": "a long pass phrase"}


@pytest.fixture
def as_boss(boss):
    client = Client()
    client.force_login(boss)
    return client


def invite(client, name):
    return client.post("/admin/invite/", {"username": name}).context["link"]


def test_an_invitation_works_once_and_only_its_newest_link(as_boss, client):
    old, link = invite(as_boss, "robin"), invite(as_boss, " Robin")
    assert client.get(old).status_code == 404
    assert "too common" in press(client, link, password="password", again="password")
    assert "Welcome to spamweb" in press(client, link, **NEW)
    assert Client().get(link).status_code == 404
    assert not User.objects.get(username="robin").is_staff
    assert all(text in words(as_boss.get("/admin/audit/")) for text in ("boss · Invited · robin", "robin · Accepted"))


def test_an_invitation_ends_with_time_or_when_withdrawn(as_boss, client):
    link = invite(as_boss, "robin")
    User.objects.update(date_joined=F("date_joined") - timedelta(days=8))
    assert client.get(link).status_code == 404
    link = invite(as_boss, "robin")
    press(as_boss, f"/admin/users/{User.objects.get(username='robin').pk}/delete/")
    assert client.get(link).status_code == 404


def test_an_invitation_is_no_way_into_an_account_that_exists(as_boss, ann):
    ann.set_unusable_password()
    ann.is_active = False
    ann.save()
    response = as_boss.post("/admin/invite/", {"username": "ANN"})
    assert "link" not in response.context
    assert "name is taken" in response.text


def test_a_disabled_user_is_shut_out_and_their_mail_left_alone(as_boss, as_ann, ann, account, mailbox):
    press(as_boss, f"/admin/users/{ann.pk}/disable/")
    assert as_ann.get("/").status_code == 302
    mailbox.deliver(letters.spam(subject="meanwhile"))
    jobs.sync(account)
    press(as_boss, f"/admin/users/{ann.pk}/enable/")
    jobs.sync(account)
    assert (mailbox.subjects(), as_ann.get("/").status_code) == (["meanwhile"], 200)


def test_deleting_a_user_takes_their_name_and_never_oneself(as_boss, boss, ann):
    assert "Nothing was deleted" in press(as_boss, f"/admin/users/{ann.pk}/delete/", name="otto")
    assert "under Settings" in press(as_boss, f"/admin/users/{boss.pk}/delete/", name="boss")
    assert "Being deleted" in press(as_boss, f"/admin/users/{ann.pk}/delete/", name="ann")
    assert "nothing to enable" in press(as_boss, f"/admin/users/{ann.pk}/enable/")
    jobs.work("erase")
    assert list(User.objects.all()) == [boss]
    assert "boss · Deleted the account · ann" in words(as_boss.get("/admin/audit/"))


def test_health_shows_what_fails_and_what_is_overdue(as_boss, ann, hold):
    Account.objects.update(trouble="Refused.")
    Job.objects.create(user=ann, kind="train", state="failed", error="No memory.")
    queue.enqueue("sync", ann.pk, delay=-600)
    page = words(as_boss.get("/admin/health/"))
    assert all(text in page for text in ("Sorting mail 1 overdue", "Training for ann", "Cannot sign in"))


def test_two_versions_are_compared_on_the_mail_that_they_share(as_boss, ann, learned):
    first, second = learned(ham=[0.0001, 0.99999], spam=[0.99999]), learned(spam=[0.0001])
    page = as_boss.get(f"/admin/users/{ann.pk}/compare/", {"version": [second.pk, first.pk]})
    assert "tested on 3 messages with the same label, and differ on 0" in words(page)
    assert "Tick two" in words(as_boss.get(f"/admin/users/{ann.pk}/compare/", {"version": first.pk}, follow=True))


@pytest.mark.parametrize("offers", [{}, {"put_back": "on", "set_aside": "on"}])
def test_a_rollback_can_put_mail_back_and_set_labels_aside(as_boss, as_ann, ann, account, mailbox, learned, offers):
    good = learned(ham=[0.1], spam=[0.9])
    mailbox.deliver(letters.spam(subject="by the good one"))
    jobs.sync(account)
    act(as_ann, "spam", "ham 0.1")
    learned(ham=[0.2])
    thresholds.choose(ann, Thresholds(0, 0))
    rules.add(ann, "block", "subject", "by a rule")
    mailbox.deliver(letters.ham(subject="by the bad one"), letters.ham(1, "by a rule"))
    jobs.sync(account)

    url = f"/admin/versions/{good.pk}/roll-back/"
    assert all(text in words(as_boss.get(url)) for text in ("the 1 message that", "the 2 labels that"))
    press(as_boss, url, **offers)
    jobs.sync(account)
    aside = Label.objects.filter(set_aside=True).values_list("message__subject", flat=True)
    assert (mailbox.subjects(), sorted(aside)) == ((["by the bad one"], ["ham 0.1", "ham 0.2"]) if offers else ([], []))
    assert (versions.live(ann).version, decisions()) == (good, {"ham 0.1": True})
    assert "boss · Rolled back · ann" in words(as_boss.get("/admin/audit/"))
