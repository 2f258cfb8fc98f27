"""Mail passwords and second factors at rest, under a key of their own."""

from cryptography.fernet import Fernet, InvalidToken
from django.conf import settings

from spamweb.errors import Problem

SEALED_FIELDS = ("sealed_password", "sealed_token")  # of an account


def seal(password: str) -> str:
    return _cipher().encrypt(password.encode()).decode()


def unseal(sealed: str) -> str:
    try:
        return _cipher().decrypt(sealed).decode()
    except InvalidToken as error:
        raise Problem("The stored password was encrypted with another key. Enter the password again.") from error


def reseal(sealed: str, old_key: str) -> str:
    """Under this site's key. What the old one cannot open stays as it is."""
    try:
        return _cipher().encrypt(Fernet(old_key).decrypt(sealed)).decode()
    except InvalidToken:
        return sealed


def _cipher() -> Fernet:
    try:
        return Fernet(settings.CREDENTIALS_KEY)
    except ValueError as error:
        raise Problem("The credentials key must be 32 bytes in base64: see docs/configuration.md.") from error
