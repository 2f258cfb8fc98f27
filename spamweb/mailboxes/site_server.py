"""The site's own mail server, whose master login opens each user's mailbox without their password."""

from typing import Any

from django.conf import settings
from django.db.models import QuerySet
from django.utils import timezone

from spamweb.environment import Url
from spamweb.errors import Problem
from spamweb.mailboxes.models import Account

_SECURITY = {"imaps": Account.Security.TLS, "imap+tls": Account.Security.STARTTLS, "imap": Account.Security.NONE}


def details() -> dict[str, Any]:
    """The fields of an account there."""
    server: Url | None = settings.SITE_SERVER
    if server is None:
        raise Problem("This site has no mail server of its own: SPAMWEB_SITE_IMAP_URL is not set.")
    return {"host": server.host, "port": server.port, "security": _SECURITY[server.scheme], "by_operator": True}


def holds(account: Account) -> bool:
    return not account.sealed_password


def accounts() -> QuerySet[Account]:
    return Account.objects.filter(sealed_password="", user__on_site_server=True)


def master_for(account: Account) -> Url:
    """The master login goes to no other server, past no failed certificate, and opens only a user's own mailbox."""
    is_there = all(getattr(account, name) == value for name, value in details().items())
    is_theirs = account.user.on_site_server and account.login == account.user.username.lower()
    if not (is_there and is_theirs) or account.pinned_certificate:
        raise Problem("The site's master login cannot be used for this mailbox. Ask your admin.")
    master: Url = settings.SITE_SERVER  # type: ignore[assignment]  # details() has checked
    return master


def follow_settings() -> None:
    """The operator may have moved the server, or mended the master password."""
    if settings.SITE_SERVER:
        now = timezone.now()
        accounts().exclude(**details()).update(**details(), connected_at=now)
        accounts().filter(resting_until__gt=now).update(resting_until=now)
