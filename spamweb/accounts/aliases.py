"""Which user a mail server means. A wrong answer would show one person another's mail, so nobody names themselves."""

from collections.abc import Iterator

from django.conf import settings
from django.db import transaction

from spamweb.accounts.models import Alias, User
from spamweb.errors import Problem

LONGEST = 320


def spellings(name: str) -> list[str]:
    """From the most exact to the least: without an address's +tag, and without a domain of the site's own."""
    return list(dict.fromkeys(_spellings(name.strip().strip("<>").lower())))


def find(name: str) -> User | None:
    """By one spelling: a user's name, an alias, or an address that they have confirmed."""
    for lookup in ("username__iexact", "aliases__name", "email__iexact"):
        if len(found := User.objects.filter(**{lookup: name})[:2]) == 1:
            return found[0]
    return None


@transaction.atomic
def add(user: User, name: str) -> str:
    name = name.strip().lower()
    if not _is_plausible(name):
        raise Problem(f"An alias is a name or an address, of at most {LONGEST} characters and without spaces.")
    if (owner := find(name)) and owner != user:
        raise Problem(f"{name} already means {owner.username}.")
    Alias.objects.get_or_create(name=name, user=user)
    User.touch_all()  # a less exact spelling may have meant someone else until now
    return name


@transaction.atomic
def remove(name: str) -> None:
    alias = Alias.objects.filter(name=name.strip().lower()).first()
    if alias is None:
        raise Problem(f"There is no alias {name!r}.")
    alias.delete()
    alias.user.touch()


def _spellings(name: str) -> Iterator[str]:
    if not _is_plausible(name):
        return
    local, _, domain = name.rpartition("@") if "@" in name else (name, "", "")
    for mailbox in filter(None, (local, local.partition("+")[0])):
        yield f"{mailbox}@{domain}" if domain else mailbox
        if domain in settings.SITE_DOMAINS:
            yield mailbox


def _is_plausible(name: str) -> bool:
    return 0 < len(name) <= LONGEST and name.isprintable() and " " not in name
