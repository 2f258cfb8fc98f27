"""Where we differ from allauth's defaults."""

import logging
import time
from typing import Any

from allauth.account import app_settings
from allauth.account.adapter import DefaultAccountAdapter
from allauth.account.authentication import get_authentication_records
from allauth.mfa.adapter import DefaultMFAAdapter
from django.conf import settings
from django.contrib import messages
from django.core.exceptions import ValidationError
from django.http import HttpRequest
from django.urls import reverse

from spamweb.accounts.models import User
from spamweb.errors import Problem
from spamweb.mailboxes import credentials
from spamweb.signin import enrolling

log = logging.getLogger(__name__)


class AccountAdapter(DefaultAccountAdapter):  # type: ignore[misc]
    def is_open_for_signup(self, request: HttpRequest) -> bool:
        return False

    def post_login(self, request: HttpRequest, user: User, **details: Any) -> Any:
        if user.on_site_server and settings.SITE_SERVER:
            try:
                enrolling.connect(user)
            except (Problem, ValidationError) as problem:
                log.error("The master login could not connect the mailbox of user %s: %s", user.pk, problem)
                messages.error(request, "Your mailbox could not be connected. Your admin finds the cause in the log.")
        return super().post_login(request, user, **details)

    def authentication_failed(self, request: HttpRequest, **credentials: Any) -> None:
        log.warning("Failed sign-in from %s", self.get_client_ip(request))  # the name may be a mistyped password

    def is_reauthentication_required(self, *, app: str, **_: Any) -> bool:
        """Before a change to the ways in. Having signed in a moment ago is as good."""
        latest = max((one["at"] for one in get_authentication_records(self.request, self.request.user)), default=0)
        asks_for_the_old_password = app == "allauth.account"
        return not asks_for_the_old_password and bool(time.time() - latest >= app_settings.REAUTHENTICATION_TIMEOUT)

    def get_reauthentication_methods(self, user: User) -> list[dict[str, str]]:
        methods: list[dict[str, str]] = super().get_reauthentication_methods(user)
        if user.is_authenticated and user.on_site_server and not user.has_usable_password():
            url = reverse("account_reauthenticate")
            methods.insert(0, {"id": "reauthenticate", "description": "Use your mail password", "url": url})
        if not methods and settings.OIDC_ISSUER:
            url = reverse("openid_connect_login", args=["sso"])
            methods.append({"id": "oidc", "description": f"Use {settings.OIDC_NAME}", "url": url})
        return methods

    def send_password_reset_mail(self, user: User, email: str, context: dict[str, Any]) -> None:
        # Someone whom another server vouches for must not get a password that outlives their account there.
        if user.has_usable_password() and email == user.email.lower():
            try:
                super().send_password_reset_mail(user, email, context)
            except OSError as error:  # shown, it would tell a stranger that the address is known
                log.error("A password reset could not be sent: %s", type(error).__name__)

    def get_reset_password_from_key_url(self, key: str) -> str:
        return settings.PUBLIC_URL + reverse("account_reset_password_from_key", args=key.split("-", 1))


class TwoFactorAdapter(DefaultMFAAdapter):  # type: ignore[misc]
    def encrypt(self, text: str) -> str:
        return credentials.seal(text)

    def decrypt(self, encrypted_text: str) -> str:
        return credentials.unseal(encrypted_text)
