"""Opens an IMAP connection, and says in plain words why it could not."""

import re
import socket
import ssl
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from imapclient import IMAPClient, SocketTimeout
from imapclient.exceptions import CapabilityError, IMAPClientAbortError, IMAPClientError, LoginError

from spamweb.errors import Problem
from spamweb.mailboxes import credentials
from spamweb.mailboxes.models import Account

TIMEOUT = SocketTimeout(connect=10, read=60)


class CannotConnect(Problem):
    def __init__(self, field: str, message: str) -> None:
        super().__init__(message)
        self.field = field  # the setting that is most likely wrong


@contextmanager
def connect(account: Account) -> Iterator[IMAPClient]:
    password = credentials.unseal(account.sealed_password)
    with _explained(account):
        client = IMAPClient(account.host, account.port, ssl=account.security == Account.Security.TLS, timeout=TIMEOUT)
    client.normalise_times = False
    client._imap.debug = 0  # it formats every byte of every message for a log that is off
    try:
        with _explained(account):
            if account.security == Account.Security.STARTTLS:
                client.starttls()
            _sign_in(client, account, password)
        yield client
        with suppress(OSError, IMAPClientError):
            client.logout()
    except (OSError, IMAPClientAbortError) as error:
        raise Problem(f"The connection to {account.host} broke off.") from error
    except IMAPClientError as error:
        raise Problem(f"{account.host} refused a command: {server_words(error)}") from error
    finally:
        with suppress(OSError):
            client.shutdown()


def server_words(error: Exception) -> str:
    return re.sub(r"^b['\"]|['\"]$|\0| ?\([\d. +]+ secs\)", "", str(error))[:300]


def _sign_in(client: IMAPClient, account: Account, password: str) -> None:
    if client.has_capability("LOGINDISABLED") and account.security == Account.Security.NONE:
        raise CannotConnect("security", f"{account.host} takes no password without encryption. Choose STARTTLS or TLS.")
    # imaplib's LOGIN neither quotes the name nor carries anything but printable ASCII.
    if re.fullmatch(r"[\w.@+=/-]+", account.login, re.ASCII) and re.fullmatch(r"[ -~]*", password):
        client.login(account.login, password)
    else:
        client.plain_login(account.login, password)


@contextmanager
def _explained(account: Account) -> Iterator[None]:
    host, place = account.host, f"{account.host} on port {account.port}"
    usual = "TLS is usually on port 993, and STARTTLS on 143."
    try:
        yield
    except (socket.gaierror, UnicodeError) as error:
        raise CannotConnect("host", f"The host {host} was not found. Check its spelling.") from error
    except ssl.SSLCertVerificationError as error:
        cause = error.verify_message.rstrip(".")
        raise CannotConnect("host", f"The certificate of {host} is not trusted: {cause}.") from error
    except ssl.SSLError as error:
        raise CannotConnect("security", f"{place} does not speak TLS. {usual}") from error
    except CapabilityError as error:
        raise CannotConnect("security", f"{place} does not offer STARTTLS. {usual}") from error
    except LoginError as error:
        hint = "Many providers need an app password."
        raise CannotConnect("password", f"The login or password was refused: {server_words(error)} {hint}") from error
    except TimeoutError as error:
        raise CannotConnect("port", f"{place} did not answer in time. Check the host and port. {usual}") from error
    except OSError as error:
        raise CannotConnect("port", f"Cannot reach {place}: {error.strerror}. Check the host and port.") from error
    except IMAPClientError as error:  # whatever it said is left out: it may be some other service
        raise CannotConnect("port", f"{place} did not answer as an IMAP server. {usual}") from error
