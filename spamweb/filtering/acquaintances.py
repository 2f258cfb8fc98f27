"""Who and what the user's sent mail vouches for."""

import re
from collections.abc import Container, Iterable, Iterator, Sequence

from classifier.addresses import addresses
from classifier.judging import Tie
from classifier.parsing import Mail
from spamweb.accounts.models import User
from spamweb.filtering.models import Acquaintance

Kind = Acquaintance.Kind

_MESSAGE_ID = re.compile(r"<[^<>\s]{3,300}>")


def note_sent(user: User, mails: Iterable[Mail]) -> None:
    found = {pair for mail in mails for pair in _vouched_for(mail) if 0 < len(pair[1]) <= 320}
    rows = [Acquaintance(user=user, kind=kind, value=value) for kind, value in found]
    Acquaintance.objects.bulk_create(rows, ignore_conflicts=True)
    if rows:
        user.touch()


def acquaintances(user: User, mails: Sequence[Mail] | None = None) -> set[tuple[str, str]]:
    """Those that these messages name, or all."""
    rows = Acquaintance.objects.filter(user=user)
    if mails is not None:
        rows = rows.filter(value__in={mail.sender for mail in mails}.union(*map(_cited, mails)))
    return set(rows.values_list("kind", "value"))


def tie(mail: Mail, known: Container[tuple[str, str]]) -> Tie | None:
    # Spam is often forged to come from its own recipient, who may have written to that address.
    if (Kind.RECIPIENT, mail.sender) in known and not (
        (Kind.OWN, mail.sender) in known or mail.sender in addresses(mail.header("to"))
    ):
        return Tie.CORRESPONDENT
    return Tie.THREAD if any((Kind.THREAD, id_) in known for id_ in _cited(mail)) else None


def _cited(mail: Mail) -> list[str]:
    return _MESSAGE_ID.findall(f"{mail.header('references')} {mail.header('in-reply-to')}")[-20:]


def _vouched_for(mail: Mail) -> Iterator[tuple[str, str]]:
    yield Kind.OWN, mail.sender
    yield from ((Kind.THREAD, id_) for id_ in _MESSAGE_ID.findall(mail.header("message-id")))
    if mail.header("auto-submitted").lower() in ("", "no"):  # a holiday notice answers spammers too
        for name in ("to", "cc", "bcc"):
            yield from ((Kind.RECIPIENT, address) for address in addresses(mail.header(name)))
