import logging
from typing import Any

from allauth.account.auth_backends import AuthenticationBackend
from django.conf import settings
from django.core.exceptions import ValidationError
from django.http import HttpRequest

from spamweb.errors import Problem
from spamweb.signin import enrolling

log = logging.getLogger(__name__)


class Backend(AuthenticationBackend):  # type: ignore[misc]
    """Our own passwords first, then the site's mail server."""

    def authenticate(self, request: HttpRequest | None, **credentials: Any) -> Any:
        user = super().authenticate(request, **credentials)
        if user or not (settings.SITE_SERVER and credentials.get("username") and credentials.get("password")):
            return user
        try:
            user = enrolling.authenticate(credentials["username"], credentials["password"])
        except Problem as problem:
            log.warning("The site's mail server could not check a password: %s", problem)
            raise ValidationError("The mail server cannot check your password just now. Try again soon.") from problem
        return user if user and user.is_active else None
