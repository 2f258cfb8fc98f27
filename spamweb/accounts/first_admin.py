"""The one-time link that creates the first admin."""

import secrets

from django.db import transaction

from spamweb.accounts.models import SetupLink, User
from spamweb.accounts.tokens import hashed
from spamweb.accounts.users import add_user


@transaction.atomic
def issue_token() -> str | None:
    """A token that replaces all earlier ones, or None if there is an admin already."""
    SetupLink.objects.all().delete()
    if _admin_exists():
        return None
    token = secrets.token_urlsafe(32)
    SetupLink.objects.create(token_hash=hashed(token))
    return token


def is_valid(token: str) -> bool:
    return SetupLink.objects.filter(token_hash=hashed(token)).exists() and not _admin_exists()


@transaction.atomic
def redeem(token: str, name: str, password: str) -> User | None:
    """Create the admin, unless another request has used the token first."""
    used, _ = SetupLink.objects.filter(token_hash=hashed(token)).delete()
    return add_user(name, password, admin=True) if used else None


def _admin_exists() -> bool:
    return User.objects.filter(is_staff=True, is_active=True).exists()
