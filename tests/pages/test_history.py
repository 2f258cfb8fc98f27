from datetime import UTC, datetime

import pytest

from tests.support import jobs, letters
from tests.support.pages import act, listed, words


@pytest.fixture
def three(hold):
    for day, sender, subject, outcome in (
        (1, "Zoë Ray <zoe@xn--bcher-kva.example>", "Größe 100%", "inbox"),
        (2, "shop@deals.example", "Sale ends", "junk"),
        (3, "ray@deals.example", "Привет", "quarantine"),
    ):
        hold(letters.letter(subject, "text", sender), outcome=outcome, at=datetime(2026, 3, day, 23, 30, tzinfo=UTC))


def test_mail_is_found_by_sender_subject_date_and_verdict(as_ann, three):
    for query, subjects in (
        ({}, ["Привет", "Sale ends", "Größe 100%"]),
        ({"q": " ZOE  grosse "}, ["Größe 100%"]),
        ({"q": "zoe@Bücher.example"}, ["Größe 100%"]),
        ({"q": '"Zoë Ray" <zoe@xn--bcher-kva.example>'}, ["Größe 100%"]),
        ({"q": "ПРИВЕТ"}, ["Привет"]),
        ({"q": "%"}, ["Größe 100%"]),
        ({"q": "deals.example", "verdict": "junk"}, ["Sale ends"]),
        ({"since": "2026-03-02", "until": "2026-03-02"}, ["Sale ends"]),
        ({"q": "nowhere"}, []),
    ):
        assert listed(as_ann, "/history/", **query) == subjects


def test_days_are_those_of_the_browsers_time_zone(as_ann, three):
    as_ann.cookies["spamweb_zone"] = "Asia/Tokyo"
    assert listed(as_ann, "/history/", until="2026-03-02") == ["Größe 100%"]
    assert "4 Mar 2026, 08:30" in words(as_ann.get("/history/"))
    as_ann.cookies["spamweb_zone"] = "../etc"
    assert "3 Mar 2026, 23:30" in words(as_ann.get("/history/"))


def test_a_bad_date_is_named(as_ann, three):
    assert "Enter a valid date" in words(as_ann.get("/history/?since=yesterday"))
    assert "before the first day" in words(as_ann.get("/history/?since=2026-03-02&until=2026-03-01"))


def test_any_verdict_is_explained_and_can_be_corrected(as_ann, account, mailbox):
    mailbox.deliver(letters.ham(subject="missed"), letters.spam(subject="wanted"))
    jobs.sync(account)
    page = words(as_ann.get("/history/?q=wanted"))
    assert all(text in page for text in ("Now in Junk", "model version 1", "above your junk threshold", "Like spam"))
    act(as_ann, "report", "missed")
    act(as_ann, "release", "wanted")
    jobs.work("sync")
    assert (mailbox.subjects(), mailbox.subjects("Junk")) == (["wanted"], ["missed"])
    assert len(listed(as_ann, "/history/", verdict="corrected")) == 2
