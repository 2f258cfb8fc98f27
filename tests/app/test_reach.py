"""Who may connect where. Names are resolved by a stand-in, and nothing is dialled."""

import socket
from unittest.mock import Mock

import pytest
from django.utils import timezone

from spamweb.mailboxes import credentials, reach, transport
from spamweb.mailboxes.models import Account
from spamweb.mailboxes.trouble import CannotConnect
from tests.support import jobs

PUBLIC = "93.184.215.14"
PRIVATE = [
    "127.0.0.1",
    "127.8.0.1",
    "0.0.0.0",
    "10.1.2.3",
    "172.16.0.9",
    "192.168.1.1",
    "169.254.1.1",
    "100.64.0.1",
    "224.0.0.1",
    "::",
    "::1",
    "fe80::1%eth0",
    "fd00::1",
    "fec0::1",
    "::ffff:127.0.0.1",
    "::127.0.0.1",
    "64:ff9b::a00:1",
    "2002:c0a8:101::1",
]


@pytest.fixture(autouse=True)
def dial(monkeypatch):
    monkeypatch.setattr(transport, "_dial", dial := Mock(side_effect=ConnectionRefusedError))
    return dial


@pytest.fixture
def resolve(monkeypatch):
    def resolve(*addresses):
        answer = [(0, 0, 0, "", (address, 993)) for address in addresses]
        monkeypatch.setattr(socket, "getaddrinfo", Mock(return_value=answer))

    return resolve


def test_public_addresses_are_told_from_the_rest():
    assert [address for address in PRIVATE if reach.is_public(address)] == []
    assert all(map(reach.is_public, [PUBLIC, f"::ffff:{PUBLIC}", f"64:ff9b::{PUBLIC}", "2606:2800:21f::1"]))


def test_a_private_host_is_for_admins_the_operator_and_hosts_allowed_for_all(ann, boss, resolve, settings):
    resolve(PUBLIC, "10.0.0.1")
    with pytest.raises(CannotConnect, match="Only an admin"):
        reach.addresses(Account(user=ann, host="mail.invalid"))
    assert reach.addresses(Account(user=boss, host="mail.invalid"))
    assert reach.addresses(Account(user=ann, host="mail.invalid", by_operator=True))
    settings.PRIVATE_IMAP_HOSTS = ["mail.invalid"]
    assert reach.addresses(Account(user=ann, host="mail.invalid"))


def test_the_form_refuses_before_it_dials(client, ann, resolve, dial):
    resolve("192.168.1.1")
    client.force_login(ann)
    details = {"host": "mail.invalid", "security": "tls", "login": "a", "password": "b", "by_operator": "on"}
    assert "Only an admin" in client.post("/mailboxes/new/", details).text
    dial.assert_not_called()


def test_a_name_that_comes_to_resolve_elsewhere_is_refused_then(ann, resolve, dial):
    account = Account.objects.create(user=ann, host="mail.invalid", port=993, sealed_password=credentials.seal("b"))
    resolve(PUBLIC)
    jobs.sync(account)
    resolve("127.0.0.1")
    account.change(resting_until=timezone.now())
    assert "Only an admin" in jobs.sync(account)
    dial.assert_called_once_with([PUBLIC], 993)
