"""Links that stand in for signing in, each for one purpose and a short time."""

from datetime import timedelta

from django.conf import settings
from django.core import signing
from django.urls import reverse

from spamweb.accounts.models import User
from spamweb.corpus.models import Message

VALID_FOR = timedelta(days=7)


def to_message(message: Message) -> str:
    """It names the content too, since a restored database can give an id out again."""
    return _link("digest_message", [message.pk, message.digest[:16]])


def to_stop(user: User) -> str:
    return _link("digest_stop", [user.pk, user.username])


def message_of(token: str) -> Message | None:
    if not (named := _read("digest_message", token)):
        return None
    return Message.objects.filter(pk=named[0], digest__startswith=named[1], user__is_active=True).first()


def user_of(token: str) -> User | None:
    if not (named := _read("digest_stop", token)):
        return None
    return User.objects.filter(pk=named[0], username=named[1], is_active=True).first()


def _link(page: str, value: list[int | str]) -> str:
    return f"{settings.PUBLIC_URL}{reverse(page, args=[signing.dumps(value, salt=page)])}"


def _read(page: str, token: str) -> tuple[int, str] | None:
    try:
        pk, name = signing.loads(token, salt=page, max_age=VALID_FOR)
    except signing.BadSignature:
        return None
    return pk, name
