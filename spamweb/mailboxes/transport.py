"""The socket under an IMAP client: a vetted address, and a verified or pinned certificate."""

import hashlib
import imaplib
import os
import socket
import ssl
from contextlib import suppress
from functools import lru_cache

from imapclient import IMAPClient, SocketTimeout

from spamweb.mailboxes import reach
from spamweb.mailboxes.models import Account

TIMEOUT = SocketTimeout(connect=10, read=60)


class Client(IMAPClient):  # type: ignore[misc]
    """Connected and encrypted as the account says, but not signed in."""

    def __init__(self, account: Account, *, verify: bool) -> None:
        self._account = account
        self._context = _context(verify, os.environ.get("SSL_CERT_FILE"))
        super().__init__(account.host, account.port, ssl=account.security == Account.Security.TLS, timeout=TIMEOUT)
        self.normalise_times = False
        self._imap.debug = 0  # it formats every byte of every message for a log that is off
        if account.security == Account.Security.STARTTLS:
            try:
                self.starttls(self._context)
            except BaseException:
                self.hang_up()
                raise

    @property
    def fingerprint(self) -> str:
        return hashlib.sha256(self.socket().getpeercert(binary_form=True)).hexdigest()

    def hang_up(self) -> None:
        """Without CLOSE, which would purge mail that is flagged as deleted."""
        with suppress(OSError):
            self.shutdown()

    def heard_of_changes(self) -> bool:
        """Whether the server has mentioned a change to the open folder in passing, since this was last asked."""
        untagged = self._imap.untagged_responses
        heard = bool({"EXISTS", "EXPUNGE", "FETCH"} & untagged.keys())
        untagged.clear()
        return heard

    def idle(self) -> None:
        """Unlike IMAPClient's own, this allows news ahead of the go-ahead."""
        self._idle_tag = self._imap._command("IDLE")
        while self._imap._get_response() is not None:
            if self._imap.tagged_commands[self._idle_tag]:
                raise self.Error("IDLE was refused")

    def _create_IMAP4(self) -> imaplib.IMAP4:
        connected = _dial(reach.addresses(self._account), self.port)
        if self.ssl:
            connected = self._context.wrap_socket(connected, server_hostname=self.host)
        return _Connected(connected, self.host)


class _Connected(imaplib.IMAP4):
    def __init__(self, connected: socket.socket, host: str) -> None:
        self._connected = connected
        super().__init__(host)

    def _create_socket(self, timeout: float | None) -> socket.socket:
        return self._connected


def _dial(addresses: list[str], port: int) -> socket.socket:
    for address in addresses[:-1]:
        with suppress(OSError):
            return socket.create_connection((address, port), TIMEOUT.connect)
    return socket.create_connection((addresses[-1], port), TIMEOUT.connect)


@lru_cache
def _context(verify: bool, authorities: str | None) -> ssl.SSLContext:
    """Shared, since the authorities take a megabyte. OpenSSL reads the variable itself; here it is only the key."""
    context = ssl.create_default_context()
    if not verify:
        context.check_hostname, context.verify_mode = False, ssl.CERT_NONE
    return context
