"""An import from start to end, for the command and the upload page alike."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from io import BufferedReader

from classifier.files import Found, Skipped, messages_of
from classifier.formats.entries import Place
from spamweb.accounts.models import User
from spamweb.corpus import labels
from spamweb.corpus.importing import Importer, Report
from spamweb.filtering.acquaintances import note_sent
from spamweb.training import versions
from spamweb.training.retraining import request_training
from spamweb.transfers.exporting import restore_extras

Files = Iterable[tuple[Place, BufferedReader] | Skipped]


def import_mail(
    user: User, files: Files, is_spam: bool | None, answers: Mapping[str, bool], progress: Callable[[Report], None]
) -> Report:
    importer = Importer(user, is_spam, answers, note_sent)
    try:
        return importer.add(_messages(user, files), progress)
    finally:  # an import that is cut short has taught something too, and its second try will find that known
        if importer.report.labelled and not labels.counts(user).missing:
            request_training(user, delay=5 if versions.live(user) else 0)  # the other class's import often follows


def _messages(user: User, files: Files) -> Iterator[Found | Skipped]:
    for file in files:
        if isinstance(file, Skipped):
            yield file
            continue
        place, stream = file
        is_export = False
        for item in messages_of(place, stream):
            is_export = is_export or (isinstance(item, Found) and bool(item.entry.record))
            yield item
        try:
            if is_export:
                restore_extras(user, stream)
        except ValueError as error:
            yield Skipped(place, 0, str(error))
