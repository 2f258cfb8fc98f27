"""Finding mail by its sender and subject, whatever the case and accents."""

import unicodedata
from collections.abc import Iterable
from contextlib import suppress

import idna
from django.db.models import QuerySet

from classifier.parsing import Mail
from spamweb.accounts.models import User
from spamweb.corpus.models import Message

MAX_WORDS = 10
_FIELD_CHARS = 200  # three of them must fit in a row of a PostgreSQL index


def keywords(mail: Mail) -> str:
    named = _folded(mail.header("from"))[:_FIELD_CHARS]
    domain = mail.sender.rpartition("@")[2]
    spellings = [mail.sender]
    if "xn--" in domain:
        with suppress(UnicodeError):
            spellings.append(mail.sender.removesuffix(domain) + idna.decode(domain))
    addresses = " ".join(folded for folded in map(_folded, spellings) if folded not in named)
    return f"{addresses[:_FIELD_CHARS]} {named} {_folded(mail.subject)[:_FIELD_CHARS]}".strip()


def by_id(user: User, ids: Iterable[int], *related: str) -> list[Message]:
    """The user's among them, in that order. Given the owner too, SQLite would read all their mail instead."""
    wanted = list(dict.fromkeys(ids))
    found = Message.objects.select_related("label", *related).in_bulk(wanted)
    return [found[pk] for pk in wanted if pk in found and found[pk].user_id == user.pk]


def newest(user: User) -> QuerySet[Message]:
    return Message.objects.filter(user=user).order_by("-received_at", "-pk")


def received(user: User) -> QuerySet[Message]:
    """Newest first."""
    return newest(user).filter(outgoing=False, ours=False)


def matching(messages: QuerySet[Message], typed: str) -> QuerySet[Message]:
    """Those that have every word."""
    for word in _folded(typed).split()[:MAX_WORDS]:
        messages = messages.filter(keywords__contains=word.strip('<>",;“”').removeprefix("mailto:"))
    return messages


def _folded(text: str) -> str:
    letters = unicodedata.normalize("NFKD", text.casefold())
    return "".join(letter for letter in letters if unicodedata.category(letter) not in ("Mn", "Cf"))
