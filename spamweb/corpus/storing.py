"""Adding messages to a corpus."""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple, Self

from django.db import transaction
from django.utils import timezone

from classifier.parsing import Mail, parse
from classifier.slimming import text_only, unwrapped, without_attachments
from spamweb.accounts.models import User
from spamweb.corpus import stamps
from spamweb.corpus.models import Content, Message
from spamweb.corpus.searching import keywords


@dataclass(frozen=True)
class Prepared:
    """A message ready to be stored. Preparing is the slow part, so do it before the transaction."""

    mail: Mail
    compressed: bytes
    received_at: datetime
    outgoing: bool

    @classmethod
    def of(
        cls, raw: bytes, received_at: datetime | None = None, *, outgoing: bool = False, mail: Mail | None = None
    ) -> Self:
        """`mail` saves parsing `raw` again."""
        mail = mail or parse(raw)
        kept = text_only(mail) if outgoing else without_attachments(unwrapped(raw))
        now = timezone.now()
        return cls(mail, zlib.compress(kept, 1), min(received_at or mail.date or now, now), outgoing)


class Stored(NamedTuple):
    messages: list[Message]  # one for each prepared message, in order
    added: int


@transaction.atomic
def store(user: User, batch: Sequence[Prepared]) -> Stored:
    user.lock()
    digests = [item.mail.digest for item in batch]
    known = {message.digest: message for message in Message.objects.filter(user=user, digest__in=digests)}
    new = {digest: item for digest, item in zip(digests, batch, strict=True) if digest not in known}
    created = Message.objects.bulk_create(message_row(user, item) for item in new.values())
    Content.objects.bulk_create(Content(message=row, compressed=new[row.digest].compressed) for row in created)
    known |= {message.digest: message for message in created}
    return Stored([known[digest] for digest in digests], len(created))


def message_row(user: User, item: Prepared) -> Message:
    return Message(
        user=user,
        digest=item.mail.digest,
        sender=item.mail.sender,
        from_header=item.mail.header("from"),
        subject=item.mail.subject,
        received_at=item.received_at,
        outgoing=item.outgoing,
        ours=stamps.is_ours(user, item.mail),
        keywords=keywords(item.mail),
    )
