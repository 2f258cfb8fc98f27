import re
from datetime import UTC, datetime, timedelta

import pytest
from django.core import signing
from django.test import Client
from django.utils import timezone

from classifier.parsing import parse
from spamweb.corpus import stamps
from spamweb.corpus.models import Label, Message
from spamweb.digest import links
from spamweb.digest.models import Schedule
from spamweb.filtering import rules
from spamweb.filtering.models import Verdict
from spamweb.jobs import queue
from spamweb.jobs.models import Job
from spamweb.mailboxes import lifecycle
from tests.support import jobs, letters, servers
from tests.support.pages import press, words
from tests.support.records import decisions, let_pass

DAILY = {"weekdays": list(range(7)), "hour": 8, "time_zone": "Europe/Copenhagen"}


@pytest.fixture
def by_mail(as_ann, settings):
    settings.CAN_SEND_MAIL = True
    assert "Saved" in press(as_ann, "/digest/", where="mail", address="ann@home.example", **DAILY)


def its_time_comes():
    Schedule.objects.update(due_at=timezone.now())
    return jobs.work("digest")


def test_the_schedule_keeps_to_the_users_clock_and_days():
    schedule = Schedule(weekdays=[0, 4], hours=[17, 8], time_zone="Europe/Copenhagen")
    moment, times = datetime(2026, 3, 26, tzinfo=UTC), []
    for _ in range(3):
        times.append(moment := schedule.next_after(moment).astimezone(UTC))
    assert [f"{at:%a %H}" for at in times] == ["Fri 07", "Fri 16", "Mon 06"]  # summer time began that Sunday


def test_each_held_message_is_told_of_once_and_an_empty_digest_is_skipped(as_ann, ann, hold, by_mail, mailoutbox):
    assert its_time_comes() == ""
    hold(letters.doubtful("first"))
    assert jobs.work("digest") == ""  # too early
    assert mailoutbox == []
    its_time_comes()
    its_time_comes()
    hold(letters.doubtful("second"))
    its_time_comes()
    assert [re.findall("Subject: (.*)", mail.body) for mail in mailoutbox] == [["first"], ["second"]]
    assert Job.objects.get(kind="digest", state="waiting").due_at > timezone.now()
    assert not queue.pending(ann)


def test_none_is_sent_while_paused(as_ann, hold, by_mail, mailoutbox):
    hold(letters.doubtful())
    press(as_ann, "/settings/pause/")
    its_time_comes()
    assert mailoutbox == []


def test_a_server_that_is_down_shows_and_loses_nothing(as_ann, hold, by_mail, settings, mailoutbox):
    hold(letters.doubtful())
    working, settings.EMAIL_BACKEND = settings.EMAIL_BACKEND, "django.core.mail.backends.smtp.EmailBackend"
    settings.EMAIL_HOST, settings.EMAIL_PORT = "127.0.0.1", servers.free_port()
    assert "would not take it" in its_time_comes()
    assert "Sending the digest failed" in words(as_ann.get("/"))
    settings.EMAIL_BACKEND = working
    assert (jobs.work("digest"), len(mailoutbox)) == ("", 1)


def test_a_senders_words_stay_text(hold, by_mail, mailoutbox):
    hold(letters.doubtful("<img src=x> see http://evil.example \u202egnp"))
    its_time_comes()
    mail = parse(mailoutbox[0].message().as_bytes())
    assert "<img src=x> see" in mail.text
    assert "<img" not in mail.markup
    assert not any(text in mailoutbox[0].body for text in ("//evil", "evil.example", "\u202e"))
    assert "evil" not in str(mail.headers)


def test_a_link_needs_no_sign_in_and_acts_only_on_a_press(held, by_mail, mailbox, mailoutbox):
    held("wanted")
    its_time_comes()
    link, visitor = re.search(r"report: (\S+)", mailoutbox[0].body)[1], Client()
    assert "wanted" in visitor.get(f"{link}?action=release").text
    assert decisions() == {}
    assert "Released “wanted”" in press(visitor, link, action="release")
    jobs.work("sync")
    assert "no longer held" in press(Client(), link, action="report") + press(Client(), link, action="undo")
    assert (mailbox.subjects(), decisions()) == (["wanted"], {"wanted": False})
    assert visitor.get("/quarantine/").status_code == 302
    assert "Do you want" in press(visitor, link, action="undo")
    assert decisions() == {}


def test_a_link_ends_with_time_with_its_user_and_when_altered(ann, hold, client, monkeypatch):
    link = links.to_message(hold(letters.doubtful()))
    assert client.get(link).status_code == 200
    assert client.get(link.replace("/message/", "/stop/")).status_code == 404
    assert client.get(link[:-3] + "xx/").status_code == 404
    with monkeypatch.context() as later:
        then = signing.time.time() + timedelta(days=7, minutes=1).total_seconds()
        later.setattr(signing.time, "time", lambda: then)
        assert client.post(link, {"action": "release"}).status_code == 404
    ann.is_active = False
    ann.save()
    assert client.post(link, {"action": "release"}).status_code == 404


def test_its_last_link_stops_it(ann, by_mail):
    assert "Stop the digest?" in Client().get(links.to_stop(ann)).text
    assert Schedule.objects.exists()
    assert "is off" in press(Client(), links.to_stop(ann))
    assert (Schedule.objects.count(), Job.objects.count()) == (0, 0)


def test_in_the_inbox_it_is_never_filtered_or_learned_but_a_forgery_is(as_ann, ann, outsider, account, held, mailbox):
    held("Claim your FREE prize now")
    rules.add(ann, "block", "subject", "quarantine")
    press(as_ann, "/digest/", where=account.pk, **DAILY)
    press(as_ann, "/digest/send/")
    assert jobs.work("digest") == ""
    mailbox.deliver(letters.spam(subject="forged quarantine", **{stamps.HEADER: stamps.stamp(outsider)}))
    jobs.sync(account)
    subject = "1 new message in your quarantine"
    assert (mailbox.subjects(), mailbox.subjects("Junk")) == ([subject], ["forged quarantine"])

    uids = mailbox.select(subject, "INBOX")
    mailbox.client.add_flags(uids, ["\\Seen"])
    let_pass(timedelta(days=8))
    lifecycle.request_import(account)
    jobs.work("import")
    mailbox.drag(subject, "INBOX", "Junk")
    jobs.sync(account)
    digest = Message.objects.get(subject=subject)
    assert not any(model.objects.filter(message=digest).exists() for model in (Label, Verdict))
    assert subject not in as_ann.get("/activity/").text + as_ann.get("/history/").text


def test_a_schedule_needs_a_day_and_somewhere_to_go(as_ann, settings):
    assert "nowhere to deliver" in words(as_ann.get("/digest/"))
    settings.CAN_SEND_MAIL = True
    page = press(as_ann, "/digest/", where="mail", hour=8, time_zone="UTC")
    assert all(text in page for text in ("at least one day", "Enter the address"))
