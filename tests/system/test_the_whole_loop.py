"""From the first link to a rollback, in a browser, against the running product and a real Dovecot."""

import pytest
from playwright.sync_api import expect

from tests.support import letters, servers
from tests.support.servers import eventually
from tests.support.site import PASSWORD

pytestmark = pytest.mark.browser


def fill(page, button, fields):
    for label, value in fields.items():
        page.get_by_label(label, exact=True).fill(str(value))
    press(page, button)


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def go(page, name):
    page.get_by_role("navigation", name="Main").get_by_role("link", name=name).click()


def shows(page, text):
    expect(page.get_by_role("main")).to_contain_text(text)


def test_the_whole_loop(site, mailbox, dovecot, page):
    mailbox.fill(60)
    mailbox.deliver(letters.ham(), folder="Sent")
    junk_before = mailbox.contents("Junk")
    site.environment["SSL_CERT_FILE"] = str(dovecot.authority)
    with site.serving():
        # 1. Sign in and connect.
        page.goto(site.setup_link)
        fill(page, "Create admin", {"Username": "ann", "Password": PASSWORD, "Password again": PASSWORD})
        press(page, "Sign out")
        fill(page, "Sign in", {"Username": "ann", "Password": PASSWORD})
        page.get_by_role("link", name="Connect a mailbox").click()
        account = {"Port": dovecot.tls_port, "Login": mailbox.login, "Password": servers.PASSWORD}
        fill(page, "Connect", account | {"IMAP server": "127.0.0.1"})
        shows(page, "certificate of 127.0.0.1 is not trusted")
        fill(page, "Connect", account | {"IMAP server": "localhost", "Password": "wrong"})
        shows(page, "login or password was refused")
        fill(page, "Connect", account)

        # 2 and 3. Import and training.
        expect(page.get_by_role("progressbar").first).to_be_visible()
        shows(page, "Model version 1 is live")
        shows(page, "of 60 good messages")
        assert mailbox.contents("Junk") == junk_before

        # 4. Watching, then rules and filtering.
        mailbox.deliver(letters.spam(subject="Only watched"))
        eventually(lambda: go(page, "History") or page.get_by_text("Only watched").count())
        go(page, "Rules")
        fill(page, "Add rule", {"Address or domain": "Shop <VIP@deals.example>"})
        page.get_by_label("Action").select_option("block")
        fill(page, "Add rule", {"Address or domain": "ex@friends.example"})
        go(page, "Home")
        press(page, "Switch filtering on")
        shows(page, "Filtering is on")
        mailbox.deliver(
            letters.ham(subject="Good news"),
            letters.spam(subject="Allowed", sender="vip@deals.example"),
            letters.ham(subject="Blocked", sender="ex@friends.example"),
            letters.spam(subject="Claim your prize", sender="promo@deals.example"),
        )
        eventually(lambda: mailbox.subjects("Junk")[60:] == ["Blocked", "Claim your prize"])
        assert mailbox.subjects()[60:] == ["Only watched", "Good news", "Allowed"]

        # 6. Thresholds, which widen the band for step 5.
        go(page, "Thresholds")
        page.get_by_label("Junk above").fill("100")
        expect(page.get_by_role("row", name="Spam").get_by_role("cell")).to_have_text(["0", "60", "0"])
        fill(page, "Save", {"Hold above (%)": 1})
        shows(page, "Saved")

        # 5. Quarantine, release, report and the retrain.
        tracker = "<p>Claim your FREE prize now</p><img src='http://tracker.invalid/pixel'>"
        mailbox.deliver(letters.doubtful("Wanted"), letters.letter("Unwanted", "x", "a@deals.example", html=tracker))
        eventually(lambda: site.status("ann")["held"] == 2)
        assert "Quarantine" in [name for *_, name in mailbox.client.list_sub_folders()]
        go(page, "Quarantine")
        page.get_by_role("link", name="Unwanted").click()
        shows(page, "Claim your FREE prize now")
        press(page, "Report as spam")
        press(page, "Release to inbox")
        shows(page, "Nothing is held")
        eventually(lambda: "Wanted" in mailbox.subjects() and "Unwanted" in mailbox.subjects("Junk"))
        go(page, "Home")
        shows(page, "of 61 good messages")
        shows(page, "of 61 spam")
        go(page, "Thresholds")
        expect(page.get_by_label("Hold above")).to_have_value("1")

        # 7. A rollback, which the next retrain does not undo.
        go(page, "Admin")
        page.get_by_role("main").get_by_role("link", name="ann").click()
        page.get_by_role("button", name="Roll back to this").last.click()
        shows(page, "Rolled back to version 1")
        versions = page.locator("tbody tr").count()
        go(page, "Models")
        press(page, "Train now")
        assert site.settled("ann")["model_version"] == 1
        go(page, "Admin")
        page.get_by_role("main").get_by_role("link", name="ann").click()
        press(page, "Lift the rollback")
        shows(page, "The rollback is lifted")
        assert site.status("ann")["model_version"] == versions + 1
