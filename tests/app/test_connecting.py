import socket

import pytest

from spamweb.mailboxes import credentials, lifecycle
from spamweb.mailboxes.models import Account
from spamweb.mailboxes.roles import Listed, assign_roles
from spamweb.mailboxes.trouble import CannotConnect
from tests.support import servers
from tests.support.mailbox import Mailbox


@pytest.fixture
def add(ann, mailbox):
    return lambda **changes: lifecycle.add_account(ann, **mailbox.details | {"password": servers.PASSWORD} | changes)


@pytest.fixture
def trusted(dovecot, monkeypatch):
    monkeypatch.setenv("SSL_CERT_FILE", str(dovecot.authority))


@pytest.fixture(params=["tls", "starttls"])
def encrypted(request, dovecot):
    return {"security": request.param, "port": dovecot.tls_port if request.param == "tls" else dovecot.port}


def refusal(add, **changes):
    with pytest.raises(CannotConnect) as caught:
        add(**changes)
    assert not Account.objects.exists()
    return str(caught.value)


def test_a_trusted_certificate_connects(add, trusted, encrypted):
    assert add(host="localhost", **encrypted).folder("junk").name == "Junk"


def test_an_unknown_authority_is_refused(add, encrypted):
    assert "certificate of localhost is not trusted" in refusal(add, host="localhost", **encrypted)


def test_a_certificate_for_another_name_is_refused(add, trusted, encrypted):
    assert "not valid for '127.0.0.1'" in refusal(add, **encrypted)


def test_a_wrong_password_is_named(add):
    assert "login or password was refused" in refusal(add, password="wrong")


def test_a_wrong_host_is_named(add, monkeypatch):
    def no_such_name(*arguments, **options):
        raise socket.gaierror

    monkeypatch.setattr(socket, "getaddrinfo", no_such_name)
    assert "host imap.invalid was not found" in refusal(add, host="imap.invalid")


def test_a_closed_port_is_named(add):
    assert "Cannot reach 127.0.0.1 on port" in refusal(add, port=servers.free_port())


def test_tls_on_a_plain_port_is_named(add):
    assert "does not speak TLS" in refusal(add, security="tls")


def test_starttls_never_falls_back_to_plain(add):
    with servers.dovecot("ssl = no\n") as plain:
        assert "does not offer STARTTLS" in refusal(add, port=plain.port, security="starttls")


def test_a_login_may_hold_spaces_quotes_and_any_letter(add):
    assert add(login=servers.ODD_LOGIN, password=servers.ODD_PASSWORD).folder("inbox")


def test_the_password_is_encrypted_at_rest(add):
    add()
    assert servers.PASSWORD not in str(Account.objects.values().get())
    assert credentials.unseal(Account.objects.get().sealed_password) == servers.PASSWORD


def test_watching_creates_no_folder_and_filtering_subscribes_its_own(connect):
    with servers.dovecot("namespace inbox {\n prefix = INBOX.\n}\n") as server:
        mailbox = Mailbox(server, folders=())
        account = connect(mailbox)
        assert [name for *_, name in mailbox.client.list_folders()] == ["INBOX"]
        lifecycle.start_filtering(account)
        assert {name for *_, name in mailbox.client.list_sub_folders()} == {"INBOX.Junk", "INBOX.Quarantine"}


def test_roles_come_from_flags_and_then_from_names():
    flags = {"Spam": [], "Müll": [b"\\junk"], "INBOX/Sendt": [], "Archives": [b"\\noselect"], "Archives/2025": []}
    flags |= {"Archives/Spam": [], "Trash": [b"\\trash"], "Work/Junk": []}
    roles = assign_roles([Listed(name, "/", frozenset(values)) for name, values in flags.items()])
    assert roles == {"INBOX": "inbox", "Müll": "junk", "INBOX/Sendt": "sent", "Archives/2025": "archive"}
