"""Signing in through a local token server, whose tokens a real Dovecot checks."""

import html
import re
import threading
from dataclasses import replace

import pytest
from django.db import connection
from django.utils import timezone

from spamweb.mailboxes import oauth, sessions
from spamweb.mailboxes.models import Account
from tests.support import jobs, letters, servers
from tests.support.issuer import CLIENT, issuing
from tests.support.mailbox import Mailbox

XOAUTH2 = """auth_mechanisms = plain xoauth2
passdb {
  driver = oauth2
  mechanisms = xoauth2
  args = @HOME@/oauth2.conf
}
"""


@pytest.fixture(scope="module")
def provider():
    with issuing() as issuer:
        files = {"oauth2.conf": f"tokeninfo_url = {issuer.url}/info?access_token=\nusername_attribute = email\n"}
        with servers.dovecot(XOAUTH2, files) as server:
            yield issuer, server


@pytest.fixture
def issuer(provider, settings, monkeypatch):
    issuer, server = provider
    settings.OAUTH_CLIENTS = dict.fromkeys(oauth.ISSUERS, CLIENT)
    for key, real in oauth.ISSUERS.items():
        local = replace(real, token_url=f"{issuer.url}/token", host="localhost", port=server.tls_port)
        monkeypatch.setitem(oauth.ISSUERS, key, local)
    monkeypatch.setenv("SSL_CERT_FILE", str(server.authority))
    issuer.refreshes = 0
    return issuer


@pytest.fixture
def mailbox(provider):
    return Mailbox(provider[1])


@pytest.fixture
def sign_in(as_ann, issuer, mailbox):
    def sign_in(key="microsoft", **changes):
        page = as_ann.post("/mailboxes/oauth/begin/", {"issuer": key, "login": mailbox.login}).text
        url = html.unescape(re.search(r'href="(https://[^"]+)"', page)[1])
        return as_ann.get("/mailboxes/oauth/", issuer.consent(url) | changes, follow=True).text

    return sign_in


def expire(issuer):
    issuer.access_tokens.clear()
    sessions.close_unused(0)
    Account.objects.update(token_expires_at=timezone.now())


@pytest.mark.parametrize("key", ["google", "microsoft"])
def test_a_mailbox_is_connected_and_outlives_its_tokens(ann, sign_in, issuer, mailbox, key):
    assert "Connected" in sign_in(key)
    for _ in range(2):
        expire(issuer)
        mailbox.deliver(letters.ham())
        assert jobs.sync(Account.objects.get()) == ""
    assert (ann.message_set.count(), issuer.refreshes) == (2, 2)
    stored = str(Account.objects.values().get())
    assert not any(token in stored for token in (*issuer.access_tokens, *issuer.refresh_tokens))


@pytest.mark.parametrize(
    ("change", "complaint"), [({"state": "x"}, "not started here"), ({"code": "x"}, "Sign in again")]
)
def test_a_wrong_answer_connects_nothing(sign_in, change, complaint):
    assert complaint in sign_in(**change)
    assert not Account.objects.exists()


def test_withdrawn_access_pauses_the_account_until_the_user_signs_in_again(as_ann, sign_in, issuer):
    sign_in()
    expire(issuer)
    issuer.refresh_tokens.clear()
    for _ in range(3):
        jobs.sync(Account.objects.get())
    assert issuer.refreshes == 1
    assert "has withdrawn" in as_ann.get("/").text
    assert "Signed in" in sign_in()
    assert jobs.work("sync") == ""
    assert "has withdrawn" not in as_ann.get("/").text


@pytest.mark.django_db(transaction=True)
def test_workers_that_need_a_token_at_once_share_one_refresh(sign_in, issuer):
    def worker(account):
        tokens.append(oauth.access_token(account))
        connection.close()

    sign_in()
    expire(issuer)
    tokens, threads = [], [threading.Thread(target=worker, args=[Account.objects.get()]) for _ in range(5)]
    for step in (threading.Thread.start, threading.Thread.join):
        for thread in threads:
            step(thread)
    assert (issuer.refreshes, tokens) == (1, [*issuer.access_tokens] * 5)
