"""OAuth 2 sign-in with Google and Microsoft, and keeping its tokens fresh."""

import secrets
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import timedelta
from typing import Any

from authlib.integrations.base_client import OAuthError
from authlib.integrations.requests_client import OAuth2Session
from django.conf import settings
from django.utils import timezone

from spamweb.mailboxes import credentials
from spamweb.mailboxes.models import Account
from spamweb.mailboxes.trouble import CannotConnect, Refused, Revoked

TIMEOUT_SECONDS = 10
_MARGIN = timedelta(minutes=1)
_LEASE = timedelta(seconds=3 * TIMEOUT_SECONDS)
_MICROSOFT = f"https://login.microsoftonline.com/{settings.MICROSOFT_TENANT}/oauth2/v2.0"


@dataclass(frozen=True)
class Issuer:
    name: str
    authorize_url: str
    token_url: str
    scope: str
    host: str  # the only place to which its tokens are sent
    port: int = 993
    options: dict[str, str] = field(default_factory=dict)


ISSUERS = {
    "google": Issuer(
        "Google",
        "https://accounts.google.com/o/oauth2/auth",
        "https://oauth2.googleapis.com/token",
        "https://mail.google.com/",
        "imap.gmail.com",
        options={"access_type": "offline", "prompt": "consent"},  # or it issues no refresh token
    ),
    "microsoft": Issuer(
        "Microsoft",
        f"{_MICROSOFT}/authorize",
        f"{_MICROSOFT}/token",
        "https://outlook.office.com/IMAP.AccessAsUser.All offline_access",
        "outlook.office365.com",
    ),
}


def available() -> dict[str, Issuer]:
    """Those with whom the admin has registered this site."""
    return {key: issuer for key, issuer in ISSUERS.items() if settings.OAUTH_CLIENTS[key][0]}


def begin(key: str, login: str, redirect_uri: str) -> tuple[str, dict[str, str]]:
    """Where to send the user, and what to keep until they return."""
    issuer, verifier = ISSUERS[key], secrets.token_urlsafe(48)
    with _session(key, redirect_uri=redirect_uri, code_challenge_method="S256") as session:
        url, state = session.create_authorization_url(
            issuer.authorize_url, code_verifier=verifier, login_hint=login, **issuer.options
        )
    return url, {"issuer": key, "login": login, "redirect_uri": redirect_uri, "state": state, "verifier": verifier}


def finish(begun: dict[str, str], code: str) -> dict[str, Any]:
    """The fields of an account that signs in this way."""
    issuer = ISSUERS[begun["issuer"]]
    with _session(begun["issuer"], redirect_uri=begun["redirect_uri"]) as session:
        token = session.fetch_token(issuer.token_url, code=code, code_verifier=begun["verifier"])
        if not token.get("refresh_token"):
            raise Refused("login", f"{issuer.name} gave no lasting access. Allow all that it asks about.")
        server = {"host": issuer.host, "port": issuer.port, "security": Account.Security.TLS, "pinned_certificate": ""}
        return server | _fields(token) | {"oauth": begun["issuer"], "login": begun["login"]}


def access_token(account: Account) -> str:
    """Only one worker refreshes at a time, since a refresh token may be good for one use."""
    while _is_stale(account):
        now = timezone.now()
        free = Account.objects.filter(pk=account.pk, sealed_token=account.sealed_token, refreshing_until__lte=now)
        if free.update(refreshing_until=now + _LEASE):
            return _refresh(account)
        time.sleep(0.1)
        account.refresh_from_db(fields=["sealed_password", "sealed_token", "token_expires_at"])
    return credentials.unseal(account.sealed_token)


def _is_stale(account: Account) -> bool:
    return account.pk is not None and account.token_expires_at < timezone.now() + _MARGIN


def _refresh(account: Account) -> str:
    try:
        with _session(account.oauth) as session:
            refresh_token = credentials.unseal(account.sealed_password)
            account.change(**_fields(session.refresh_token(ISSUERS[account.oauth].token_url, refresh_token)))
    finally:
        account.change(refreshing_until=timezone.now())
    return credentials.unseal(account.sealed_token)


def _fields(token: dict[str, Any]) -> dict[str, Any]:
    return {
        "sealed_password": credentials.seal(token["refresh_token"]),  # Authlib keeps the old one if no new one came
        "sealed_token": credentials.seal(token["access_token"]),
        "token_expires_at": timezone.now() + timedelta(seconds=int(token.get("expires_in", 600))),
    }


@contextmanager
def _session(key: str, **options: Any) -> Iterator[OAuth2Session]:
    (client_id, secret), issuer = settings.OAUTH_CLIENTS[key], ISSUERS[key]
    options["token_endpoint_auth_method"] = "client_secret_post" if secret else "none"
    try:
        with OAuth2Session(client_id, secret, scope=issuer.scope, default_timeout=TIMEOUT_SECONDS, **options) as opened:
            yield opened
    except OAuthError as error:
        if error.error in ("invalid_grant", "interaction_required"):
            raise Revoked("login", f"{issuer.name} has withdrawn spamweb's access. Sign in again.") from error
        raise Refused("login", f"{issuer.name} refused this site's request: {str(error.error)[:100]}.") from error
    except (OSError, ValueError, KeyError) as error:
        raise CannotConnect("login", f"The sign-in service of {issuer.name} gave no usable answer.") from error
