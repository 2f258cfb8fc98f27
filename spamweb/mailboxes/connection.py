"""Signs in to a mail server."""

import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from imapclient.exceptions import IMAPClientError

from spamweb.mailboxes import credentials, oauth, site_server
from spamweb.mailboxes.models import Account
from spamweb.mailboxes.transport import Client
from spamweb.mailboxes.trouble import CannotConnect, Untrusted, while_connected, while_connecting


@contextmanager
def connect(account: Account) -> Iterator[Client]:
    """For a person who is waiting. Background work goes through `sessions`."""
    with using(sign_in(account, secret_of(account)), account) as client:
        yield client


@contextmanager
def using(client: Client, account: Account) -> Iterator[Client]:
    try:
        with while_connected(account):
            yield client
        with suppress(OSError, IMAPClientError):
            client.logout()
    finally:
        client.hang_up()


def secret_of(account: Account) -> str:
    if site_server.holds(account):
        return site_server.master_for(account).password
    return oauth.access_token(account) if account.oauth else credentials.unseal(account.sealed_password)


def sign_in(account: Account, secret: str) -> Client:
    pinned = account.pinned_certificate if account.security != Account.Security.NONE else ""
    with while_connecting(account):
        client = Client(account, verify=not pinned)
        try:
            if pinned and client.fingerprint != pinned:
                raise Untrusted("host", f"The certificate of {account.host} is not the one that you chose to trust.")
            _authenticate(client, account, secret)
        except BaseException:
            client.hang_up()
            raise
    return client


def fingerprint_shown_by(account: Account) -> str:
    """For a person to compare before they trust it. No password is sent."""
    with while_connecting(account):
        client = Client(account, verify=False)
    with using(client, account):
        return client.fingerprint


def _authenticate(client: Client, account: Account, secret: str) -> None:
    if account.oauth:
        client.oauth2_login(account.login, secret)
    elif client.has_capability("LOGINDISABLED") and account.security == Account.Security.NONE:
        raise CannotConnect("security", f"{account.host} takes no password without encryption. Choose STARTTLS or TLS.")
    elif site_server.holds(account):
        client.plain_login(site_server.master_for(account).login, secret, account.login)
    # imaplib's LOGIN neither quotes the name nor carries anything but printable ASCII.
    elif re.fullmatch(r"[\w.@+=/-]+", account.login, re.ASCII) and re.fullmatch(r"[ -~]*", secret):
        client.login(account.login, secret)
    else:
        client.plain_login(account.login, secret)
