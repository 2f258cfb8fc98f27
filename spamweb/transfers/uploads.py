"""The life of an upload: sent in pieces, imported, asked about, and cleared away."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from datetime import timedelta
from pathlib import PurePosixPath

from django.db import transaction
from django.db.models import QuerySet, Sum
from django.utils import timezone

from spamweb.accounts.models import User
from spamweb.corpus.importing import Report
from spamweb.errors import Problem
from spamweb.jobs.models import Job
from spamweb.jobs.queue import enqueue
from spamweb.jobs.running import Run
from spamweb.transfers.importing import import_mail
from spamweb.transfers.models import Piece, Upload
from spamweb.transfers.pieces import Pieces, Withdrawn

State = Upload.State

PIECE_BYTES = 4 * 2**20
MAX_BYTES = 20 * 2**30  # of a user's unfinished uploads together
MAX_FILES = 50_000
MAX_QUESTIONS = 100
KEPT_FOR = timedelta(days=1)
SWEEP = 0  # the subject of the job that clears away what a user has left


@transaction.atomic
def begin(user: User, files: Sequence[tuple[str, int]], is_spam: bool | None) -> Upload:
    user.lock()
    size = sum(size for _, size in files)
    waiting = Upload.objects.filter(user=user).exclude(state=State.DONE).aggregate(size=Sum("size"))["size"] or 0
    if len(files) > MAX_FILES:
        raise Problem(f"That is more than {MAX_FILES:,} files. Pack them in a zip file first.")
    if size + waiting > MAX_BYTES:
        raise Problem(f"Uploads can take {MAX_BYTES >> 30} GB at a time. Send less, or use `spamweb import`.")
    if not size:
        raise Problem("There is nothing in what you chose.")
    tops = list(dict.fromkeys(PurePosixPath(name).parts[0] for name, _ in files))
    title = tops[0] if len(tops) == 1 else f"{tops[0]} and {len(tops) - 1:,} more"
    _sweep_later(user)
    return Upload.objects.create(user=user, title=title, files=files, size=size, is_spam=is_spam)


@transaction.atomic
def receive(upload: Upload, start: int, data: bytes) -> None:
    """A piece that comes twice, as after a lost answer, is taken once."""
    sending = _row(upload).filter(state=State.SENDING)
    if not (0 < len(data) <= PIECE_BYTES and start + len(data) <= upload.size):
        raise Problem("A piece of the upload does not fit. Please send the files again.")
    if not sending.filter(position=start).update(position=start + len(data), touched_at=timezone.now()):
        if sending.filter(position__lt=start).exists():
            raise Problem("A piece of the upload is missing. Please send the files again.")
        return
    Piece.objects.create(upload=upload, start=start, data=data)
    if start + len(data) == upload.size:
        _queue(upload, sending)


@transaction.atomic
def answer(upload: Upload, answers: Mapping[str, bool]) -> None:
    """Folders without an answer are left out."""
    asking = _row(upload).filter(state=State.ASKING)
    if not answers:
        _close(asking)
    elif asking.update(answers=dict(answers)):
        _queue(upload, asking)


def carry_out(upload: Upload, run: Run) -> None:
    pieces = Pieces(upload)
    added_before = upload.report.get("added", 0)  # by the pass before the questions, or one that was cut short

    def note(report: Report) -> None:
        run.progress("Per cent read", 100 * pieces.position // upload.size, 100)
        summary = _summary(report, added_before)
        if not _row(upload).update(position=pieces.position, report=summary, touched_at=timezone.now()):
            raise Withdrawn

    with suppress(Withdrawn):
        report = import_mail(upload.user, pieces.files(), upload.is_spam, upload.answers, note)
        note(report)
        if report.unclear and not upload.answers:
            _row(upload).update(state=State.ASKING)
        else:
            _close(_row(upload))


def sweep(user: User) -> None:
    uploads = Upload.objects.filter(user=user)
    old = uploads.filter(touched_at__lte=timezone.now() - KEPT_FOR)
    old.exclude(state=State.IMPORTING).delete()
    if uploads.exists():
        _sweep_later(user)


def _sweep_later(user: User) -> None:
    # A job that counts as a retry stays out of the user's pending work until it is due.
    enqueue(Job.Kind.UPLOAD, user.pk, SWEEP, delay=KEPT_FOR.total_seconds() / 4, failures=1)


def _summary(report: Report, added_before: int) -> dict[str, object]:
    added, known = report.counts(added_before)
    return {
        "added": added,
        "known": known,
        "skipped": report.skipped,
        "skips": [skip.encode(errors="replace").decode().replace("\0", "")[:500] for skip in report.explanations()],
        "unclear": report.unclear.total(),
        "questions": report.unclear.most_common(MAX_QUESTIONS),
    }


def _queue(upload: Upload, row: QuerySet[Upload]) -> None:
    row.update(state=State.IMPORTING, position=0)
    enqueue(Job.Kind.UPLOAD, upload.user_id, upload.pk)


@transaction.atomic
def _close(row: QuerySet[Upload]) -> None:
    Piece.objects.filter(upload__in=row).delete()
    row.update(state=State.DONE, files=[])


def _row(upload: Upload) -> QuerySet[Upload]:
    return Upload.objects.filter(pk=upload.pk)
