"""Says in plain words why a mail server could not be used."""

import re
import socket
import ssl
from collections.abc import Iterator
from contextlib import contextmanager

from imapclient.exceptions import CapabilityError, IMAPClientAbortError, IMAPClientError, LoginError

from spamweb.errors import Problem
from spamweb.mailboxes.models import Account

# A server that is busy or out of order also refuses logins, but says so.
_PASSING = re.compile(r"\[(UNAVAILABLE|INUSE|LIMIT|SERVERBUG)\]|too many|temporar|try again|not connected", re.I)


class CannotConnect(Problem):
    def __init__(self, field: str, message: str) -> None:
        super().__init__(message)
        self.field = field  # the setting that is most likely wrong


class Refused(CannotConnect):
    """The server turned down the login. Asking again soon could get the account locked."""


class Revoked(Refused):
    """Only signing in again can help."""


class Untrusted(CannotConnect):
    """The server's certificate. No password was sent."""


def server_words(error: Exception) -> str:
    return re.sub(r"^b['\"]|['\"]$|\0| ?\([\d. +]+ secs\)", "", str(error))[:300]


@contextmanager
def refusal_as(message: str) -> Iterator[None]:
    """Turn a server's NO into a Problem. The connection is still good."""
    try:
        yield
    except IMAPClientAbortError:
        raise
    except IMAPClientError as error:
        raise Problem(f"{message}: {server_words(error)}") from error


@contextmanager
def while_connected(account: Account) -> Iterator[None]:
    try:
        with refusal_as(f"{account.host} refused a command"):
            yield
    except (OSError, IMAPClientAbortError) as error:
        raise Problem(f"The connection to {account.host} broke off.") from error


@contextmanager
def while_connecting(account: Account) -> Iterator[None]:
    host, place = account.host, f"{account.host} on port {account.port}"
    usual = "TLS is usually on port 993, and STARTTLS on 143."
    try:
        yield
    except (socket.gaierror, UnicodeError) as error:
        raise CannotConnect("host", f"The host {host} was not found. Check its spelling.") from error
    except ssl.SSLCertVerificationError as error:
        cause = error.verify_message.rstrip(".")
        raise Untrusted("host", f"The certificate of {host} is not trusted: {cause}.") from error
    except ssl.SSLError as error:
        raise CannotConnect("security", f"{place} does not speak TLS. {usual}") from error
    except CapabilityError as error:
        raise CannotConnect("security", f"{place} does not offer STARTTLS. {usual}") from error
    except LoginError as error:
        raise _failed_login(account, error) from error
    except TimeoutError as error:
        raise CannotConnect("port", f"{place} did not answer in time. Check the host and port. {usual}") from error
    except OSError as error:
        raise CannotConnect("port", f"Cannot reach {place}: {error.strerror}. Check the host and port.") from error
    except IMAPClientError as error:  # whatever it said is left out: it may be some other service
        raise CannotConnect("port", f"{place} did not answer as an IMAP server. {usual}") from error


def _failed_login(account: Account, error: LoginError) -> CannotConnect:
    words = server_words(error)
    if isinstance(error.__context__, IMAPClientAbortError) or _PASSING.search(words):
        return CannotConnect("host", f"{account.host} takes no login just now: {words}")
    if account.oauth:
        return Refused("login", f"{account.host} refused the sign-in for {account.login}: {words}")
    return Refused("password", f"The login or password was refused: {words} Many providers need an app password.")
