"""Users of the site's own mail server, who need no second password and no second list."""

from contextlib import suppress

from django.conf import settings
from django.core.exceptions import ValidationError
from django.db import IntegrityError

from spamweb.accounts import users
from spamweb.accounts.models import User
from spamweb.mailboxes import lifecycle, site_server
from spamweb.mailboxes.connection import sign_in, using
from spamweb.mailboxes.models import Account
from spamweb.mailboxes.trouble import Refused


def login_of(typed: str) -> str:
    """One spelling for each mailbox."""
    name, _, domain = typed.strip().lower().partition("@")
    return name if domain in settings.SITE_DOMAINS else typed.strip().lower()


def authenticate(typed: str, password: str) -> User | None:
    """The password is tried on the server, and not kept. Raises Problem if the server cannot say."""
    login = login_of(typed)
    user = User.objects.filter(username__iexact=login).first()
    if user and not user.on_site_server:  # or whoever has that name on the mail server would take over this user
        return None
    try:
        User._meta.get_field("username").run_validators(login)  # it allows no "*", which would name a master user
        account = Account(user=User(), login=login, sealed_password="not kept", **site_server.details())
        with using(sign_in(account, password), account):
            pass
    except (ValidationError, Refused):
        return None
    with suppress(ValidationError, IntegrityError):  # a double click
        return user or _add(login)
    return User.objects.filter(username=login, on_site_server=True).first()


def connect(user: User) -> None:
    """Unless the mailbox is connected. The mail server files mail by our verdicts anyway, so it filters at once."""
    details = site_server.details() | {"login": user.username.lower()}
    if not Account.objects.filter(user=user, host=details["host"], login=details["login"]).exists():
        lifecycle.add_account(user, sealed_password="", mode=Account.Mode.FILTER, **details)


def enrol(typed: str, *, admin: bool = False) -> User:
    """For the operator, whose word joins a user who exists to the mailbox of that name."""
    existing = User.objects.filter(username__iexact=login_of(typed)).first()
    user = existing or _add(login_of(typed))
    user.on_site_server, user.is_staff = True, user.is_staff or admin
    try:
        connect(user)
    except Exception:
        if not existing:
            user.delete()
        raise
    user.save(update_fields=["on_site_server", "is_staff"])
    return user


def _add(login: str) -> User:
    user = users.add_passwordless_user(login, on_site_server=True)
    with suppress(ValidationError):  # it has no domain, or is someone else's
        users.set_address(user, "@".join([login] if "@" in login else [login, *settings.SITE_DOMAINS[:1]]))
    return user
