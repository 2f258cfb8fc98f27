"""A header by which spamweb knows the mail that it wrote to a user. Nobody else can make one."""

import secrets

from django.core.signing import BadSignature, Signer

from classifier.parsing import Mail
from spamweb.accounts.models import User

HEADER = "X-Spamweb-Stamp"


def stamp(user: User) -> str:
    return _signer(user).sign(secrets.token_hex(4))


def is_ours(user: User, mail: Mail) -> bool:
    try:
        return bool((value := mail.header(HEADER.lower()).strip()) and _signer(user).unsign(value))
    except BadSignature:
        return False


def _signer(user: User) -> Signer:
    return Signer(salt=f"stamp:{user.pk}")
