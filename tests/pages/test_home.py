from spamweb.mailboxes import credentials
from spamweb.mailboxes.models import Account
from tests.support import jobs, servers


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
