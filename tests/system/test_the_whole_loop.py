"""From the first link to a rollback, in a browser, against the running product and a real Dovecot."""

import pytest
from playwright.sync_api import expect

from tests.support import letters, servers
from tests.support.browser import audit, fill, follow, go, press, shows
from tests.support.mailbox import subject_of
from tests.support.servers import eventually
from tests.support.site import PASSWORD

pytestmark = pytest.mark.browser


def test_the_whole_loop(site, mailbox, dovecot, page):
    mailbox.fill(60)
    mailbox.deliver(letters.ham(), folder="Sent")
    mailbox.deliver(letters.spam(99, "Misfiled"), flags=["\\Seen"])
    junk_before = mailbox.contents("Junk")
    site.environment["SSL_CERT_FILE"] = str(dovecot.authority)
    with site.serving():
        # 1. Sign in and connect.
        page.goto(site.setup_link)
        fill(page, "Create admin", {"Username": "ann", "Password": PASSWORD, "Password again": PASSWORD})
        press(page, "Sign out")
        fill(page, "Sign in", {"Username": "ann", "Password": PASSWORD})
        audit(page)
        follow(page, "Connect a mailbox")
        account = {"Port": dovecot.tls_port, "Login": mailbox.login, "Password": servers.PASSWORD}
        fill(page, "Connect", account | {"IMAP server": "127.0.0.1"})
        shows(page, "certificate of 127.0.0.1 is not trusted")
        fill(page, "Connect", account | {"IMAP server": "localhost", "Password": "wrong"})
        shows(page, "login or password was refused")
        audit(page)
        fill(page, "Connect", account)

        # 2 and 3. Import and training.
        expect(page.get_by_role("progressbar").first).to_be_visible()
        shows(page, "Model version 1 is live")
        shows(page, "of 61 good messages")
        assert mailbox.contents("Junk") == junk_before
        follow(page, "Answer 1 question")
        shows(page, "Misfiled")
        press(page, "This is spam")
        follow(page, "See last month")
        shows(page, "60 good messages and 61 spam")

        # 4. Watching, then rules and filtering.
        mailbox.deliver(letters.spam(subject="Only watched"))
        eventually(lambda: go(page, "History") or page.get_by_text("Only watched").count())
        go(page, "Rules")
        fill(page, "Add rule", {"What to match": "Shop <VIP@deals.example>"})
        page.get_by_label("Action").select_option("block")
        fill(page, "Add rule", {"What to match": "ex@friends.example"})
        go(page, "Home")
        follow(page, "See last month")
        page.get_by_label("Balanced").check()
        press(page, "Switch filtering on")
        shows(page, "Filtering is on")
        mailbox.deliver(
            letters.ham(subject="Good news"),
            letters.spam(subject="Allowed", sender="vip@deals.example"),
            letters.ham(subject="Blocked", sender="ex@friends.example"),
            blatant := letters.spam(5, sender="promo@deals.example"),
        )
        eventually(lambda: mailbox.subjects("Junk")[60:] == ["Blocked", subject_of(blatant)])
        assert mailbox.subjects()[60:] == ["Misfiled", "Only watched", "Good news", "Allowed"]

        # 6. Thresholds, which widen the band for step 5.
        go(page, "Thresholds")
        page.get_by_label("Junk above").fill("100")
        shows(page, "past messages would get another verdict")
        fill(page, "Save", {"Hold above (%)": 1})
        shows(page, "held above 1% and junked above 100%")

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
        go(page, "Activity")
        receipt = page.get_by_role("listitem").filter(has_text="Released")
        eventually(lambda: page.reload() and "Learned by model version" in receipt.inner_text(), 180)
        go(page, "Thresholds")
        expect(page.get_by_label("Hold above")).to_have_value("1")

        # 7. A rollback, which the next retrain does not undo.
        go(page, "Admin")
        follow(page, "ann")
        page.get_by_role("link", name="Roll back to this").last.click()
        press(page, "Roll back")
        shows(page, "Rolled back to version 1")
        versions = page.locator("tbody tr").count()
        go(page, "Models")
        press(page, "Train now")
        assert site.settled("ann")["model_version"] == 1
        go(page, "Admin")
        follow(page, "ann")
        press(page, "Lift the rollback")
        shows(page, "The rollback is lifted")
        assert site.status("ann")["model_version"] == versions + 1
