"""Signing in with a mail password, against a real Dovecot that has a master login."""

import pytest
from django.core.cache import cache

from spamweb.accounts.models import User
from spamweb.environment import Url
from spamweb.errors import Problem
from spamweb.mailboxes import lifecycle, site_server
from spamweb.mailboxes.models import Account
from spamweb.operations import backups
from spamweb.signin import enrolling
from tests.support import jobs, servers
from tests.support.mailbox import Mailbox
from tests.support.servers import PASSWORD

MASTER = "passdb {\n  driver = passwd-file\n  args = @HOME@/masters\n  master = yes\n}\n"


@pytest.fixture(scope="module")
def dovecot():
    with servers.dovecot(MASTER, {"masters": "chief:{PLAIN}master-password\n"}) as server:
        yield server


@pytest.fixture(autouse=True)
def _site_server(db, dovecot, settings):
    cache.clear()
    settings.PRIVATE_IMAP_HOSTS = []
    settings.SITE_SERVER = Url("imap", "127.0.0.1", dovecot.port, "chief", "master-password", "")


def sign_in(client, name, password=PASSWORD):
    return client.post("/login/", {"login": name, "password": password}, follow=True)


def test_the_first_sign_in_creates_the_user_and_connects_the_mailbox_without_keeping_the_password(client, dovecot):
    mailbox = Mailbox(dovecot)
    mailbox.fill(3)
    for spelling in (mailbox.login.upper(), mailbox.login):
        client.logout()
        assert sign_in(client, spelling).request["PATH_INFO"] == "/"
    user, account = User.objects.get(), Account.objects.get()
    assert (user.username, user.email, user.is_staff, account.mode) == (mailbox.login, mailbox.login, False, "filter")
    assert (user.has_usable_password(), account.sealed_password) == (False, "")
    assert PASSWORD not in str([list(model.objects.values()) for model in backups.tables()])
    assert jobs.work("import") == ""
    assert user.message_set.count() == 6
    assert client.get("/password/").status_code == 404


def test_a_wrong_password_or_the_master_s_own_creates_nobody_and_is_throttled(client):
    for name, password in (("eve*chief", "master-password"), ("chief", "master-password"), *[("eve", "guess")] * 5):
        assert "not correct" in sign_in(client, name, password).text
    assert "Too many failed" in sign_in(client, "eve").text
    assert not User.objects.exists()


def test_a_mail_user_does_not_become_our_user_of_that_name_until_the_operator_says_so(client, boss):
    assert "not correct" in sign_in(client, "boss").text
    enrolling.enrol("BOSS")
    assert sign_in(client, "boss").wsgi_request.user == boss


def test_a_disabled_user_stays_out(client):
    User.objects.filter(pk=enrolling.enrol("dora").pk).update(is_active=False)
    assert not sign_in(client, "dora").wsgi_request.user.is_authenticated


def test_a_site_domain_makes_the_address_and_the_bare_name_one_user(client, settings):
    settings.SITE_DOMAINS = ["home.example"]
    user = enrolling.enrol("dora")
    assert sign_in(client, "Dora@Home.example").wsgi_request.user == user
    assert user.email == "dora@home.example"


def test_trouble_with_the_server_or_the_master_login_is_told_apart_from_a_wrong_password(client, settings):
    working = settings.SITE_SERVER
    settings.SITE_SERVER = working._replace(port=servers.free_port())
    assert "cannot check your password" in sign_in(client, "dora").text
    settings.SITE_SERVER = working._replace(password="outdated")
    with pytest.raises(Problem, match="refused"):
        enrolling.enrol("dora")
    assert not User.objects.exists()
    assert "could not be connected" in sign_in(client, "dora").text


def test_the_master_login_goes_to_no_other_server_and_opens_no_other_mailbox(settings):
    enrolling.enrol("dora")
    for change in ({"login": "ed"}, {"port": servers.free_port()}, {"pinned_certificate": "0" * 64}):
        with pytest.raises(Problem, match="master login cannot be used"):
            lifecycle.reconnect(Account.objects.get(), **change)
    settings.SITE_SERVER = settings.SITE_SERVER._replace(host="localhost")
    site_server.follow_settings()
    assert (Account.objects.get().host, jobs.work("import")) == ("localhost", "")


def test_a_new_token_asks_for_the_mail_password_again_after_a_while(client, settings):
    sign_in(client, "dora")
    settings.ACCOUNT_REAUTHENTICATION_TIMEOUT = 0
    assert client.post("/tokens/", {"name": "script"}).url.startswith("/login/again/")
    settings.ACCOUNT_REAUTHENTICATION_TIMEOUT = 300
    assert "Incorrect" in client.post("/login/again/", {"password": "guess"}).text
    assert (
        "Your new token" in client.post("/login/again/", {"password": PASSWORD, "next": "/tokens/"}, follow=True).text
    )
