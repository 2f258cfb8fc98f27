from datetime import timedelta

from django.db.models import F

from spamweb.filtering.models import Verdict
from spamweb.jobs.queue import enqueue
from spamweb.mailboxes import credentials
from spamweb.mailboxes.models import Account
from tests.support import jobs, letters, servers
from tests.support.pages import act, undo, words


def test_it_says_what_a_first_model_lacks(as_ann, mailbox, connect):
    mailbox.fill(5)
    connect(mailbox)
    jobs.work("train")
    assert "needs 15 more good messages and 15 more spam messages" in as_ann.get("/").text


def test_a_failing_login_shows_until_the_password_is_mended(as_ann, account):
    Account.objects.update(sealed_password=credentials.seal("outdated"))
    jobs.sync(account)
    assert "password was refused" in as_ann.get("/").text
    as_ann.post(f"/mailboxes/{account.pk}/", {"password": servers.PASSWORD})
    jobs.work("sync")
    assert "password was refused" not in as_ann.get("/").text


def test_a_mailbox_cannot_be_connected_twice(as_ann, account, mailbox):
    assert "connected already" in as_ann.post("/mailboxes/new/", mailbox.details | {"password": servers.PASSWORD}).text


def test_a_poll_after_signing_out_leads_to_the_sign_in_page(client):
    assert client.get("/status/", headers={"HX-Request": "true"})["HX-Redirect"] == "/login/"


def test_the_scorecard_gives_no_point_where_the_filters_differ_and_nobody_has_said(as_ann, account, mailbox):
    spam = [letters.spam(seed, name) for seed, name in enumerate(("both", "confirmed", "ours alone"))]
    ham = [letters.ham(seed, name) for seed, name in enumerate(("wronged", "theirs alone", "fine", "missed"))]
    mailbox.deliver(spam[0], *ham[:2], folder="Junk")
    mailbox.deliver(*spam[1:], *ham[2:])
    jobs.sync(account)
    act(as_ann, "report", "confirmed", "missed")
    act(as_ann, "release", "wronged")
    jobs.sync(account)
    card = as_ann.get("/").context["scorecard"]
    assert card.provider == {"spam_junk": 1, "spam_inbox": 2, "ham_junk": 1, "ham_inbox": 1, "alone": 1}
    assert card.ours == {"spam_junk": 2, "spam_inbox": 1, "ham_inbox": 2, "alone": 1}
    assert card.total == 7


def test_the_charts_count_by_day_and_leave_out_what_was_undone(as_ann, hold):
    for subject, outcome, days in (("a", "junk", 0), ("b", "junk", 0), ("c", "inbox", 3), ("d", "inbox", 31)):
        message = hold(letters.doubtful(subject), outcome=outcome)
        Verdict.objects.filter(pk=message.pk).update(given_at=F("given_at") - timedelta(days))
    act(as_ann, "release", "a", "b")
    act(as_ann, "report", "c")
    undo(as_ann)
    context = as_ann.get("/").context
    assert [counts for _, counts in context["verdicts"].rows] == [[1, 0, 0], [0, 0, 2]]
    assert [counts for _, counts in context["corrections"].rows] == [[2, 0]]


def test_it_says_so_when_no_worker_takes_up_new_mail(as_ann, ann, hold):
    assert "Your mail is being filtered" in words(as_ann.get("/"))
    enqueue("sync", ann.pk, delay=-600)
    assert "Something needs your attention" in words(as_ann.get("/"))
