"""Users' filters, kept in memory so that a message costs one small query at most."""

import random
import threading
import time
from array import array
from bisect import bisect_left
from collections import OrderedDict
from dataclasses import dataclass, replace
from typing import Any

from django.db import connection

from classifier.bert.encoder import Encoder
from classifier.model import Model
from spamweb.accounts import aliases
from spamweb.accounts.models import User
from spamweb.filtering.verdicts import Filter, Known
from spamweb.mailboxes.models import Account
from spamweb.training import loaded

TRUSTED_SECONDS = 0.02  # a burst for one user shares a look at their revision
KEPT_SECONDS = 15 * 60  # some things change with time alone, such as which corrections are recent
MAX_NAMES = 2_000


@dataclass
class Recipient:
    user: User
    filter: Filter | None  # without its model, which the cache of models must be free to drop
    encoder: Encoder | None
    known: Known | None
    expires_at: float
    checked_at: float

    def ready(self, model: Model | None) -> "Ready":
        if not (self.filter and model):
            return Ready(None, None)
        judge = replace(self.filter.judge, model=model.using(self.encoder))
        return Ready(replace(self.filter, judge=judge), self.known)


@dataclass(frozen=True)
class Ready:
    """A user who exists. Without a filter, they have no model."""

    filter: Filter | None
    known: Known | None


class _Hashed:
    """A set in eight bytes an item. Years of sent mail would otherwise take megabytes for each user."""

    def __init__(self, items: Any) -> None:
        self._hashes = array("q", sorted(map(hash, items)))

    def __contains__(self, item: object) -> bool:
        at = bisect_left(self._hashes, hash(item))
        return at < len(self._hashes) and self._hashes[at] == hash(item)


class Recipients:
    def __init__(self) -> None:
        self._by_name: OrderedDict[str, Recipient] = OrderedDict()
        self._lock = threading.Lock()

    def remembered(self, name: str, within_seconds: float) -> Ready | None:
        """Without the database. None if that will not do."""
        recipient = self._by_name.get(name)
        if recipient is None or time.monotonic() - recipient.checked_at >= within_seconds:
            return None
        model = loaded.if_present(recipient.filter.version) if recipient.filter else None
        return None if recipient.filter and not model else recipient.ready(model)

    def look_up(self, name: str) -> Ready | None:
        """None for an unknown name."""
        now, recipient = time.monotonic(), self._by_name.get(name)
        if not (recipient and recipient.expires_at > now and _revision(recipient.user) == recipient.user.revision):
            recipient = _load(name)
        with self._lock:
            self._by_name.pop(name, None)
            if recipient is None:
                return None
            recipient.checked_at = now
            self._by_name[name] = recipient
            if len(self._by_name) > MAX_NAMES:
                self._by_name.popitem(last=False)
        return recipient.ready(loaded.model(recipient.filter.version) if recipient.filter else None)


def resolve(name: str) -> User | None:
    for spelling in aliases.spellings(name):
        if user := aliases.find(spelling) or _by_mailbox(spelling):
            return user if user.is_active else None
    return None


def _by_mailbox(login: str) -> User | None:
    """Only those that the operator connected: a user could run a server that accepts any login."""
    accounts = Account.objects.filter(login__iexact=login, by_operator=True)
    owners = User.objects.filter(pk__in=accounts.values("user"))[:2]
    return owners[0] if len(owners) == 1 else None


def _load(name: str) -> Recipient | None:
    user = resolve(name)  # with its revision, so read first: a change meanwhile then shows at the next look
    if user is None:
        return None
    expires_at = time.monotonic() + KEPT_SECONDS * random.uniform(0.5, 1)  # not all at once
    filter_ = Filter.of(user)
    if filter_ is None:
        return Recipient(user, None, None, None, expires_at, 0)
    no_model: Any = None
    bare = replace(filter_, judge=replace(filter_.judge, model=no_model))
    known = Known.of(user)
    known = replace(known, acquaintances=_Hashed(known.acquaintances))
    return Recipient(user, bare, filter_.judge.model.encoder, known, expires_at, 0)


def _revision(user: User) -> int | None:
    with connection.cursor() as cursor:  # the ORM would take ten times as long
        cursor.execute("SELECT revision FROM accounts_user WHERE id = %s AND is_active", [user.pk])
        row = cursor.fetchone()
    return row[0] if row else None
