"""Which user an OpenID Connect provider has vouched for."""

from contextlib import suppress
from typing import Any

from allauth.core.exceptions import ImmediateHttpResponse
from allauth.socialaccount.adapter import DefaultSocialAccountAdapter
from django.conf import settings
from django.contrib import messages
from django.core.exceptions import ValidationError
from django.http import HttpRequest
from django.shortcuts import redirect

from spamweb.accounts import users
from spamweb.accounts.models import User


class Adapter(DefaultSocialAccountAdapter):  # type: ignore[misc]
    def pre_social_login(self, request: HttpRequest, sociallogin: Any) -> None:
        if sociallogin.is_existing or sociallogin.state.get("process") == "connect":
            return
        address = next((one.email.lower() for one in sociallogin.email_addresses if one.verified), "")
        user = User.objects.filter(email__iexact=address).first() if address else None
        if user is None and settings.OIDC_SIGNUP:
            with suppress(ValidationError):  # never by name alone: at many providers, people choose their own
                user = users.add_passwordless_user(sociallogin.user.username or address)
                users.set_address(user, address)
        if user is None:
            messages.error(
                request,
                "No user here is linked to that account. Sign in with your password and link it in the settings, "
                "or ask your admin.",
            )
            raise ImmediateHttpResponse(redirect("account_login"))
        sociallogin.connect(request, user)
