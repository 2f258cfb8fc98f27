"""Adds mail files to a corpus."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from pathlib import Path

from django.db import transaction

from classifier.files import Found, Skipped, in_batches, label_from_folders, messages_in
from spamweb.accounts.models import User
from spamweb.corpus import labels
from spamweb.corpus.models import Label
from spamweb.corpus.storing import Prepared, store


@dataclass
class Report:
    added: int = 0
    known: int = 0
    labelled: int = 0  # labels that are new or changed
    skipped: list[Skipped] = field(default_factory=list)


def import_files(user: User, paths: Iterable[Path], is_spam: bool | None, progress: Callable[[int], None]) -> Report:
    """With `is_spam` None, each message's label comes from the names of its folders."""
    report = Report()
    for root in paths:
        for batch in in_batches(messages_in([root])):
            by_label: dict[bool, list[Prepared]] = {}
            for found in batch:
                label = label_from_folders(found.path, root) if is_spam is None else is_spam
                if not isinstance(found, Found):
                    report.skipped.append(found)
                elif label is None:
                    report.skipped.append(Skipped(found.path, "its folder does not tell: add --as ham or --as spam"))
                else:
                    by_label.setdefault(label, []).append(Prepared.of(found.raw))
            for label, prepared in by_label.items():
                _add(user, prepared, label, report)
            progress(report.added + report.known)
    return report


@transaction.atomic
def _add(user: User, prepared: list[Prepared], is_spam: bool, report: Report) -> None:
    messages, added = store(user, prepared)
    report.added += added
    report.known += len(messages) - added
    ids = [message.pk for message in messages]
    report.labelled += labels.label(user, ids, is_spam=is_spam, source=Label.Source.FILE)
