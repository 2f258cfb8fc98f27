"""What an export says of each message, beyond the bytes that were kept of it."""

import json
import re
import zlib
from dataclasses import asdict, dataclass, replace
from datetime import UTC, datetime
from typing import Self

from classifier.decoding import header_text
from classifier.files import Found
from spamweb.corpus.models import Label, Message
from spamweb.corpus.storing import Prepared


@dataclass(frozen=True)
class Record:
    digest: str  # of the whole message, so that it is known again when it comes over IMAP
    sender: str
    from_header: str
    received_at: datetime
    outgoing: bool
    is_spam: bool | None = None
    source: str | None = None
    labelled_at: datetime | None = None
    set_aside: bool = False

    @classmethod
    def of(cls, message: Message) -> Self:
        record = cls(message.digest, message.sender, message.from_header, message.received_at, message.outgoing)
        if label := getattr(message, "label", None):
            source = Label.Source(label.source).name
            return replace(
                record, is_spam=label.is_spam, source=source, labelled_at=label.given_at, set_aside=label.set_aside
            )
        return record

    def to_json(self) -> bytes:
        return json.dumps(asdict(self), default=datetime.isoformat, ensure_ascii=False).encode()

    @classmethod
    def from_json(cls, text: bytes) -> Self:
        try:
            fields = json.loads(text)
            is_spam = None if fields["is_spam"] is None else bool(fields["is_spam"])
            if not re.fullmatch("[0-9a-f]{64}", fields["digest"]):
                raise ValueError
            return cls(
                fields["digest"],
                header_text(fields["sender"].encode()),
                header_text(fields["from_header"].encode()),
                _date(fields["received_at"]),
                bool(fields["outgoing"]),
                is_spam,
                None if is_spam is None else Label.Source[fields["source"]].name,
                None if is_spam is None else _date(fields["labelled_at"]),
                bool(fields.get("set_aside")),
            )
        except (ValueError, LookupError, TypeError, AttributeError, OverflowError, RecursionError) as error:
            raise ValueError("its record in the export is damaged") from error

    @property
    def label(self) -> tuple[bool, Label.Source] | None:
        return (bool(self.is_spam), Label.Source[self.source]) if self.source else None

    def prepared(self, found: Found) -> Prepared:
        headers = (("from", self.from_header), ("subject", found.mail.subject))
        mail = replace(found.mail, digest=self.digest, sender=self.sender, headers=headers)
        return Prepared(mail, zlib.compress(found.entry.raw, 1), self.received_at, self.outgoing)


def _date(text: str) -> datetime:
    return datetime.fromisoformat(text).astimezone(UTC)
