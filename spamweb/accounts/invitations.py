"""One-time links by which a new user chooses their own password, so that no admin ever knows it."""

import hashlib
import secrets
from datetime import timedelta

from django.contrib.auth.hashers import UNUSABLE_PASSWORD_PREFIX
from django.contrib.auth.password_validation import validate_password
from django.db.models import QuerySet
from django.utils import timezone

from spamweb.accounts.models import User

VALID_FOR = timedelta(days=7)
_MARK = f"{UNUSABLE_PASSWORD_PREFIX}invited:"  # until it is used, the link's hash stands in for the password


def invite(name: str, *, admin: bool = False) -> tuple[User, str]:
    """The user and their token, which replaces any earlier one. Raises ValidationError for a name that will not do."""
    earlier = waiting().filter(username__iexact=name.strip()).first()
    user, token = earlier or User(username=name.strip(), is_active=False), secrets.token_urlsafe(32)
    user.is_staff, user.password, user.date_joined = admin, _hash(token), timezone.now()
    user.full_clean()
    user.save()
    return user, token


def waiting() -> QuerySet[User]:
    return User.objects.filter(password__startswith=_MARK)


def is_waiting(user: User) -> bool:
    return user.password.startswith(_MARK)


def invited(token: str) -> User | None:
    return User.objects.filter(password=_hash(token), date_joined__gt=timezone.now() - VALID_FOR).first()


def accept(user: User, password: str) -> bool:
    """False if another request has used the link first. Raises ValidationError for a password that will not do."""
    validate_password(password, user)
    unused = User.objects.filter(pk=user.pk, password=user.password)
    user.set_password(password)
    user.is_active = True
    return bool(unused.update(password=user.password, is_active=True))


def _hash(token: str) -> str:
    return _MARK + hashlib.sha256(token.encode()).hexdigest()
