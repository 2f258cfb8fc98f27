"""Fetches and parses mail in batches. A message that cannot be read is set aside, so that later mail goes on."""

import hashlib
import logging
from collections.abc import Callable, Iterator, Sequence
from datetime import timedelta
from typing import NamedTuple

from django.db import InterfaceError, OperationalError
from django.db.models import F, QuerySet
from django.utils import timezone
from imapclient.exceptions import IMAPClientAbortError, IMAPClientError

from spamweb.corpus.models import Message
from spamweb.corpus.storing import Prepared
from spamweb.errors import Problem
from spamweb.jobs.running import Interrupted
from spamweb.mailboxes.imap import Fetched, OpenFolder, chunks
from spamweb.mailboxes.models import Copy, Folder, Stumble
from spamweb.mailboxes.trouble import server_words

BREAKS_ALLOWED = 3  # a connection may break by chance, but hardly thrice on the same message
FIRST_RETRY, SLOWEST_RETRY = timedelta(minutes=1), timedelta(days=1)

log = logging.getLogger(__name__)


class Item(NamedTuple):
    fetched: Fetched
    prepared: Prepared

    def copy_in(self, folder: Folder, message: Message) -> Copy:
        added = [value for name, value in self.prepared.mail.headers if name in ("received", "delivered-to")]
        route = hashlib.sha256(ascii("".join("".join(added).split())).encode()).hexdigest()[:16]
        return Copy(
            folder=folder, uid=self.fetched.uid, message=message, delivered_at=self.fetched.delivered_at, route=route
        )


# Gets a batch, and the last UID that has been dealt with. The batch may be empty.
Keep = Callable[[list[Item], int], None]


def read(opened: OpenFolder, uids: Sequence[int], keep: Keep) -> None:
    """Hand the mail to `keep`, in the order given."""
    for chunk in chunks(uids):
        for batch in _batches(opened, chunk):
            _read_batch(opened, batch, keep)


def read_again(opened: OpenFolder, keep: Keep) -> None:
    """Give mail that was set aside another try."""
    for uid in due(opened.folder).values_list("uid", flat=True)[:10]:
        _set_aside(opened.folder, uid)  # first, in case this try breaks the connection
        _read_batch(opened, [uid], keep)


def due(folder: Folder) -> QuerySet[Stumble]:
    return Stumble.objects.filter(folder=folder, retry_at__lte=timezone.now()).order_by("uid")


def _batches(opened: OpenFolder, uids: Sequence[int]) -> Iterator[list[int]]:
    suspects = dict(_stumbles(opened.folder, uids).values_list("uid", "tries"))
    if not suspects:
        try:
            yield from list(opened.batches(uids))
            return
        except (OSError, IMAPClientError) as error:
            _note_break(opened.folder, uids, error)
    for uid in uids:
        if suspects.get(uid, 0) >= BREAKS_ALLOWED:
            _set_aside(opened.folder, uid)
        else:
            yield [uid]


def _read_batch(opened: OpenFolder, uids: list[int], keep: Keep) -> None:
    folder, outgoing = opened.folder, opened.folder.role == Folder.Role.SENT
    try:
        items = [Item(one, Prepared.of(one.raw, one.delivered_at, outgoing=outgoing)) for one in opened.fetch(uids)]
        withheld = opened.holding(sorted(set(uids) - {item.fetched.uid for item in items}))
        for uid in withheld:
            _set_aside(folder, uid, "The server lists it, but sends no content.")
        keep(items, uids[-1])
    except (Problem, Interrupted, OperationalError, InterfaceError):
        raise
    except Exception as error:
        _note_break(folder, uids, error)
        if len(uids) == 1:
            words = server_words(error) if isinstance(error, IMAPClientError) else type(error).__name__
            log.warning("Set aside UID %s of folder %s: %s", uids[0], folder.pk, words)
            _set_aside(folder, uids[0], f"It could not be read ({words}).")
        else:
            for uid in uids:
                _read_batch(opened, [uid], keep)
    else:
        if done := list(_stumbles(folder, uids).exclude(uid__in=withheld).values_list("pk", flat=True)):
            Stumble.objects.filter(pk__in=done).delete()


def _note_break(folder: Folder, uids: Sequence[int], error: Exception) -> None:
    """Raise again if the connection is lost, or the server wants a rest."""
    if isinstance(error, OSError | IMAPClientAbortError):
        reason = "The connection breaks whenever it is fetched."
        rows = [Stumble(folder=folder, uid=uid, reason=reason) for uid in uids]
        Stumble.objects.bulk_create(rows, ignore_conflicts=True)
        _stumbles(folder, uids).update(tries=F("tries") + 1)
        raise error
    if isinstance(error, IMAPClientError) and any(word in str(error).lower() for word in ("throttl", "[limit]")):
        raise error


def _set_aside(folder: Folder, uid: int, reason: str = "") -> None:
    stumble, _ = Stumble.objects.get_or_create(folder=folder, uid=uid)
    stumble.retry_at = timezone.now() + min(FIRST_RETRY * 2 ** min(stumble.tries, 20), SLOWEST_RETRY)
    stumble.tries += 1
    stumble.reason = reason or stumble.reason
    stumble.save()


def _stumbles(folder: Folder, uids: Sequence[int]) -> QuerySet[Stumble]:
    return Stumble.objects.filter(folder=folder, uid__in=uids)
