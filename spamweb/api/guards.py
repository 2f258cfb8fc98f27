"""Who is calling, how often, and how much they may send and get."""

import time
from contextlib import suppress
from typing import Annotated, Any

from django.conf import settings
from django.core.cache import cache
from django.core.exceptions import RequestDataTooBig
from django.http import HttpRequest
from ninja import Field, Schema
from ninja.errors import Throttled
from ninja.pagination import LimitOffsetPagination
from ninja.security import HttpBearer
from redis import RedisError

from spamweb.accounts import tokens
from spamweb.accounts.models import User
from spamweb.errors import Problem

MAX_MESSAGE_BYTES = 25 * 2**20
MAX_JSON_BYTES = 64 * 2**10

RAW_MESSAGE = {
    "requestBody": {
        "required": True,
        "description": f"A whole message, as it was received, of at most {MAX_MESSAGE_BYTES >> 20} MB.",
        "content": {kind: {"schema": {"type": "string"}} for kind in ("message/rfc822", "text/plain")},
    }
}


class Token(HttpBearer):
    def authenticate(self, request: HttpRequest, token: str) -> User | None:
        user = tokens.owner_of(token)
        if user:
            _count_request(user)
            request.user = user
        return user


class Pages(LimitOffsetPagination):
    class Input(Schema):
        limit: Annotated[int, Field(ge=1, le=200)] = 50
        offset: Annotated[int, Field(ge=0, le=10**9)] = 0


def body_of(request: HttpRequest, at_most: int) -> Any:
    length = request.headers.get("Content-Length", "")
    if length.isdecimal() and int(length) > at_most:
        raise RequestDataTooBig(f"This request may have {at_most:,} bytes at most.")
    return request.read()


def raw_message(request: HttpRequest) -> bytes:
    raw: bytes = body_of(request, MAX_MESSAGE_BYTES)
    if not raw.strip() or request.content_type in ("application/json", "multipart/form-data"):
        raise Problem("Send the message itself as the body, with Content-Type: message/rfc822.")
    return raw


def _count_request(user: User) -> None:
    """For each user rather than each token, since tokens are free."""
    minute, second = divmod(int(time.time()), 60)
    with suppress(RedisError):  # the caller has a token, so they are served uncounted while Redis is away
        cache.add(key := f"api:{user.pk}:{minute}", 0, 120)
        if cache.incr(key) > settings.API_REQUESTS_PER_MINUTE:
            raise Throttled(60 - second)
