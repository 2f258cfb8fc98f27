"""Presets, pinned certificates, the choice of folders, rescue and undo."""

import re
from datetime import timedelta

import pytest

from spamweb.mailboxes import providers
from spamweb.mailboxes.models import Account, Move
from tests.support import jobs, letters, servers
from tests.support.mailbox import Mailbox
from tests.support.pages import act
from tests.support.records import all_labels, decisions, let_pass


def test_an_address_finds_its_provider():
    expected = {
        "A@GMail.com ": "Gmail",
        "a@hotmail.co.uk": "Outlook",
        "a@fastmail.fm": "Fastmail",
        "a@me.com": "iCloud",
    }
    expected |= {"a@yahoo.fr": "Yahoo", "a@pm.me": "Proton Mail", "a@live.example.org": None, "a@": None, "": None}
    assert {address: getattr(providers.for_address(address), "name", None) for address in expected} == expected


def test_a_preset_fills_the_form_and_gives_the_steps(as_ann):
    page = as_ann.get("/mailboxes/new/?address=ann@icloud.com").text
    assert all(text in page for text in ('value="imap.mail.me.com"', 'value="993"', "app-specific password"))
    assert "SPAMWEB_MICROSOFT_CLIENT_ID" in as_ann.get("/mailboxes/new/?address=ann@outlook.com").text


@pytest.mark.parametrize("security", ["tls", "starttls"])
def test_a_certificate_can_be_pinned_and_another_gets_no_password(as_ann, mailbox, dovecot, security):
    def fingerprint(page):
        return re.search(r'name="pinned_certificate" value="(\w{64})"', page.text)[1]

    def port(server):
        return server.tls_port if security == "tls" else server.port

    details = mailbox.details | {"password": servers.PASSWORD, "security": security, "port": port(dovecot)}
    shown = fingerprint(as_ann.post("/mailboxes/new/", details))
    assert not Account.objects.exists()
    as_ann.post("/mailboxes/new/", details | {"pinned_certificate": shown})
    assert jobs.work("import") == ""
    account = Account.objects.get()
    with servers.dovecot() as other:
        account.change(port=port(other))
        assert "not the one that you chose to trust" in jobs.sync(account)
        assert "Login:" not in (other.home / "log").read_text()
        changed = fingerprint(as_ann.post(f"/mailboxes/{account.pk}/"))
        as_ann.post(f"/mailboxes/{account.pk}/", {"pinned_certificate": changed})
        assert jobs.work("sync") == ""


def test_folders_can_be_corrected_and_the_wrong_one_is_unlearned(as_ann, ann, dovecot, connect, publish):
    junk, held, archive = "Skrald.Uønsket & væk", "隔離", "Gemt"
    mailbox = Mailbox(dovecot, ("Junk", junk, held, archive))
    for folder in ("Junk", junk, archive):
        mailbox.deliver(letters.ham(subject=folder), folder=folder)
    publish(ann)
    account = connect(mailbox, "filter")
    url = f"/mailboxes/{account.pk}/"
    assert "only one use" in as_ann.post(f"{url}folders/", {"junk": junk, "sent": junk}, follow=True).text
    as_ann.post(f"{url}folders/", {"junk": junk, "quarantine": held, "archive": [archive]})
    as_ann.post(url)  # reconnecting keeps the choice
    mailbox.deliver(letters.spam(subject="new"))
    assert jobs.work("import") + jobs.work("sync") == ""
    assert (all_labels(), mailbox.subjects(junk)) == ({junk: True, archive: False}, [junk, "new"])
    assert account.folder("quarantine").name == held


def test_good_mail_that_the_provider_junked_is_offered(as_ann, account, mailbox):
    mailbox.deliver(letters.ham(subject="<b>wanted"), letters.ham(subject="fake"), letters.spam(), folder="Junk")
    jobs.sync(account)
    assert "2 messages in Junk look" in as_ann.get("/").text
    assert "&lt;b&gt;wanted" in as_ann.get("/rescue/").text
    act(as_ann, "release", "<b>wanted")
    act(as_ann, "report", "fake")
    jobs.work("sync")
    assert (mailbox.subjects(), decisions()) == (["<b>wanted"], {"<b>wanted": False, "fake": True})
    assert "Nothing to rescue" in as_ann.get("/rescue/").text


@pytest.mark.parametrize(("minutes", "learned"), [(0, {}), (10, {"good": True})])
def test_rescue_by_itself_happens_once_and_teaches_nothing(as_ann, account, mailbox, minutes, learned):
    as_ann.post(f"/mailboxes/{account.pk}/rescue/")
    mailbox.deliver(letters.ham(subject="good"), letters.spam(subject="bad"), folder="Junk")
    jobs.sync(account)
    assert (mailbox.subjects(), all_labels()) == (["good"], {})
    let_pass(timedelta(minutes=minutes))
    mailbox.drag("good", "INBOX", "Junk")  # at once by the provider, or later by the user
    jobs.sync(account)
    assert (mailbox.subjects("Junk"), all_labels()) == (["bad", "good"], learned)


def test_one_move_is_undone_once_and_not_after_the_user_has_acted(as_ann, account, mailbox):
    mailbox.deliver(*(letters.spam(subject=name) for name in ("undone", "left", "dragged")))
    jobs.sync(account)
    mailbox.drag("dragged", "Junk", "Quarantine")
    jobs.sync(account)
    assert as_ann.get("/moves/").text.count(">Put back</button>") == 2
    for subject, answer in (("undone", "Putting back 1"), ("undone", "Nothing was"), ("dragged", "Nothing was")):
        move = Move.objects.get(cause="filter", copy__message__subject=subject)
        assert answer in as_ann.post(f"/moves/{move.pk}/undo/", follow=True).text
    assert jobs.work("sync") + jobs.sync(account) == ""
    assert (mailbox.subjects(), mailbox.subjects("Junk"), all_labels()) == (["undone"], ["left"], {})
