"""Adds the messages from mail files to a corpus."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from django.db import transaction

from classifier.files import Found, Skipped, in_batches
from classifier.formats.names import Kind, kind_of_folder
from classifier.parsing import Mail
from spamweb.accounts.models import User
from spamweb.corpus import labels
from spamweb.corpus.models import Label
from spamweb.corpus.records import Record
from spamweb.corpus.storing import Prepared, store

MAX_LISTED_SKIPS = 200

_LABELS = {
    Kind.HAM: (False, Label.Source.FILE),
    Kind.SPAM: (True, Label.Source.FILE),
    Kind.SENT: (False, Label.Source.SENT),
    Kind.KEPT: (False, Label.Source.READ),
    Kind.JUNKED: (True, Label.Source.JUNK),
}
_NO_EVIDENCE = {Kind.TRASH: "in the trash, which holds good mail and spam alike", Kind.DRAFT: "a draft or a chat"}


@dataclass
class Report:
    added: int = 0
    known: int = 0
    labelled: int = 0  # labels that are new or changed
    skipped: int = 0
    skips: list[str] = field(default_factory=list)  # the first of them, each with its place and reason
    reasons: Counter[str] = field(default_factory=Counter)  # of the rest
    unclear: Counter[str] = field(default_factory=Counter)  # by folder: mail that waits for the user's word

    def counts(self, added_before: int = 0) -> tuple[int, int]:
        """Added and known, where an earlier pass over the same files has added some."""
        return self.added + added_before, max(self.known - added_before, 0)

    def explanations(self) -> list[str]:
        return [*self.skips, *(f"{count:,} more: {reason}" for reason, count in self.reasons.items())]

    def skip(self, item: Skipped) -> None:
        self.skipped += 1
        if len(self.skips) < MAX_LISTED_SKIPS:
            self.skips.append(str(item))
        else:
            self.reasons[item.reason if item.reason in self.reasons or len(self.reasons) < 50 else "other reasons"] += 1


class _Accepted(NamedTuple):
    prepared: Prepared
    label: tuple[bool, Label.Source] | None
    record: Record | None = None


@dataclass
class Importer:
    user: User
    is_spam: bool | None  # the user's word on all of it; with None, files and folders tell
    answers: Mapping[str, bool] = field(default_factory=dict)  # the user's word on folders that did not tell
    on_sent: Callable[[User, list[Mail]], None] = lambda user, mails: None
    report: Report = field(default_factory=Report)

    def add(self, items: Iterable[Found | Skipped], progress: Callable[[Report], None]) -> Report:
        for batch in in_batches(items):
            accepted = []
            for item in batch:
                outcome = self._accept(item) if isinstance(item, Found) else item
                if isinstance(outcome, Skipped):
                    self.report.skip(outcome)
                elif outcome:
                    accepted.append(outcome)
            self._store(accepted)
            batch.clear()  # before the next is read, as either may hold a very large message
            progress(self.report)
        return self.report

    def _accept(self, found: Found) -> _Accepted | Skipped | None:
        if found.entry.record:
            try:
                record = Record.from_json(found.entry.record)
            except ValueError as error:
                return found.skipped(str(error))
            return _Accepted(record.prepared(found), record.label, record)
        kind = self._kind(found)
        if kind is None:
            self.report.unclear[folder_of(found)] += 1
            return None
        if kind in _NO_EVIDENCE:
            return found.skipped(_NO_EVIDENCE[kind])
        label = _LABELS.get(kind)
        if label and self.is_spam not in (None, label[0]):
            return found.skipped(f"the file marks it as {'spam' if label[0] else 'good mail'}, but you said otherwise")
        return _Accepted(Prepared.of(found.entry.raw, outgoing=kind == Kind.SENT, mail=found.mail), label)

    def _kind(self, found: Found) -> Kind | None:
        """What a file says of one message counts first, then the user's word, then the folder's name."""
        own, by_folder = found.entry.kind, kind_of_folder(found.place.folders)
        said = self.is_spam if self.is_spam is not None or by_folder else self.answers.get(folder_of(found))
        if own and not (own == Kind.UNREAD and said is not None):
            return own
        if said is None or (by_folder == Kind.SENT and not said):
            return by_folder
        return Kind.SPAM if said else Kind.HAM

    @transaction.atomic
    def _store(self, accepted: list[_Accepted]) -> None:
        messages, added = store(self.user, [item.prepared for item in accepted])
        self.report.added += added
        self.report.known += len(messages) - added
        by_label = defaultdict(list)
        for item, message in zip(accepted, messages, strict=True):
            if item.label:
                by_label[item.label].append(message.pk)
        records = {message.pk: item.record for item, message in zip(accepted, messages, strict=True) if item.record}
        had_label = set(Label.objects.filter(pk__in=records).values_list("pk", flat=True))
        for (is_spam, source), ids in by_label.items():
            # A restored label fills a gap. It does not undo what the user has said since the export.
            wanted = [pk for pk in ids if pk not in had_label]
            self.report.labelled += labels.label(self.user, wanted, is_spam=is_spam, source=source)
        restored = [
            Label(pk=pk, given_at=record.labelled_at, set_aside=record.set_aside)
            for pk, record in records.items()
            if record.labelled_at and pk not in had_label
        ]
        Label.objects.bulk_update(restored, ["given_at", "set_aside"])
        self.on_sent(self.user, [item.prepared.mail for item in accepted if item.prepared.outgoing])


def folder_of(found: Found) -> str:
    """As the user would name it."""
    names = [name for name in found.place.folders if name not in ("cur", "new") or name == found.place.folders[0]]
    return ("/".join(names) or "(no folder)").encode(errors="replace").decode().replace("\0", "")
