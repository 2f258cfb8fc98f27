"""API tokens. Only a hash is kept, so a token is shown once."""

import hashlib
import secrets
from datetime import timedelta

from django.utils import timezone

from spamweb.accounts.models import Token, User
from spamweb.errors import Problem

MAX_TOKENS = 50
LONGEST_NAME = 100
NOTE_USE_EVERY = timedelta(minutes=1)


def issue(user: User, name: str) -> str:
    name = name.strip()
    if not (0 < len(name) <= LONGEST_NAME and name.isprintable()):
        raise Problem(f"Say what the token is for, on one line of at most {LONGEST_NAME} characters.")
    if user.tokens.count() >= MAX_TOKENS:
        raise Problem(f"You can have {MAX_TOKENS} tokens. Revoke one first.")
    secret = f"spamweb_{secrets.token_urlsafe(32)}"
    Token.objects.create(user=user, name=name, secret_hash=hashed(secret))
    return secret


def owner_of(secret: str) -> User | None:
    token = Token.objects.filter(secret_hash=hashed(secret), user__is_active=True).select_related("user").first()
    if token and (token.used_at is None or timezone.now() - token.used_at > NOTE_USE_EVERY):
        Token.objects.filter(pk=token.pk).update(used_at=timezone.now())
    return token.user if token else None


def hashed(secret: str) -> str:
    return hashlib.sha256(secret.encode()).hexdigest()
