"""A user's corpus, labels and rules as a zip file of .eml files, which an import restores."""

import json
import zipfile
from collections.abc import Iterator
from io import RawIOBase
from typing import IO, Any

from classifier.formats.archives import EXPORT_EXTRAS, EXPORT_MARK
from classifier.rules import Rule
from spamweb.accounts.models import User
from spamweb.corpus.models import Message
from spamweb.corpus.records import Record
from spamweb.errors import Problem
from spamweb.filtering import rules
from spamweb.filtering.models import Acquaintance

_BATCH = 50
_MAX_EXTRAS_BYTES = 64 * 2**20


class _Outlet(RawIOBase):
    def __init__(self) -> None:
        self.written: list[bytes] = []

    def write(self, data: Any) -> int:
        self.written.append(bytes(data))
        return len(data)

    def drain(self) -> bytes:
        written, self.written = self.written, []
        return b"".join(written)


def export(user: User) -> Iterator[bytes]:
    outlet = _Outlet()
    with zipfile.ZipFile(outlet, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.comment = EXPORT_MARK
        for number, message in enumerate(_messages(user), 1):
            record = Record.of(message)
            folder = "sent" if record.outgoing else {True: "spam", False: "ham", None: "unlabelled"}[record.is_spam]
            info = zipfile.ZipInfo(f"{folder}/{number:06}.eml")
            info.comment = record.to_json()
            # The lowest level cannot pack even padding so tightly that the import would take it for a bomb.
            archive.writestr(info, message.content.raw, zipfile.ZIP_DEFLATED, compresslevel=1)
            yield outlet.drain()
        # Only the text of sent mail is kept, so whom it went to cannot be read from it again.
        acquaintances = list(Acquaintance.objects.filter(user=user).order_by("pk").values_list("kind", "value"))
        own_rules = [(rule.action, rule.kind, rule.pattern) for rule in rules.plain(user)]
        archive.writestr(EXPORT_EXTRAS, json.dumps({"acquaintances": acquaintances, "rules": own_rules}))
    yield outlet.drain()


def _messages(user: User) -> Iterator[Message]:
    """In short queries, since a slow download must not hold the database."""
    messages = Message.objects.filter(user=user, ours=False).select_related("content", "label").order_by("pk")
    last = 0
    while batch := list(messages.filter(pk__gt=last)[:_BATCH]):
        yield from batch
        last = batch[-1].pk


def restore_extras(user: User, file: IO[bytes]) -> None:
    """Take in what an export holds besides mail. Any other file is left alone; a damaged export raises ValueError."""
    file.seek(max(file.seek(0, 2) - len(EXPORT_MARK), 0))
    if file.read() != EXPORT_MARK or not zipfile.is_zipfile(file):
        return
    try:
        with zipfile.ZipFile(file) as archive:
            if archive.getinfo(EXPORT_EXTRAS).compress_type != zipfile.ZIP_DEFLATED:
                raise ValueError
            with archive.open(EXPORT_EXTRAS) as member:
                extras = json.loads(member.read(_MAX_EXTRAS_BYTES))
        pairs, saved_rules = extras["acquaintances"], [Rule.typed(*fields) for fields in extras.get("rules", [])]
        rows = [Acquaintance(user=user, kind=Acquaintance.Kind(kind), value=value) for kind, value in pairs]
        rows = [row for row in rows if len(row.value.encode()) <= 1_280 and "\0" not in row.value]
    except Exception as error:  # of zipfile, of json, or of what they gave
        raise ValueError("its list of your rules and the people you have written to is damaged") from error
    Acquaintance.objects.bulk_create(rows, 500, ignore_conflicts=True)
    user.touch()
    known = {(rule.kind, rule.pattern) for rule in rules.plain(user)}  # what the user has said since the export stands
    try:
        rules.add_all(user, [rule for rule in saved_rules if (rule.kind, rule.pattern) not in known], keep_order=True)
    except Problem as problem:
        raise ValueError(f"its rules were left out. {problem}") from problem
