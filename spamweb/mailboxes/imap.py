"""Reading a folder, within the limits that servers set."""

from collections.abc import Iterator, Sequence
from datetime import datetime
from typing import NamedTuple, TypeVar

from django.utils import timezone
from imapclient import IMAPClient
from imapclient.exceptions import IMAPClientAbortError, IMAPClientError

from classifier.parsing import MAX_MESSAGE_BYTES
from spamweb.errors import Problem
from spamweb.mailboxes.connection import server_words
from spamweb.mailboxes.models import Folder

UIDS_PER_COMMAND = 80  # keeps a command under 1,000 bytes
UIDS_PER_SEARCH = 50_000  # keeps an answer under imaplib's megabyte a line
BYTES_PER_FETCH = 8 * 2**20

T = TypeVar("T")


class Fetched(NamedTuple):
    uid: int
    delivered_at: datetime
    raw: bytes


class OpenFolder:
    """The folder that a connection has selected. Opening another ends its use."""

    def __init__(self, client: IMAPClient, folder: Folder, *, writable: bool = False) -> None:
        try:
            status = client.select_folder(folder.name, readonly=not writable)
        except IMAPClientAbortError:
            raise
        except IMAPClientError as error:
            raise Problem(f"Cannot open the folder {folder.name}: {server_words(error)}") from error
        self.client = client
        self.size: int = status[b"EXISTS"]
        self.uid_validity: int = status[b"UIDVALIDITY"]
        self.next_uid: int = status.get(b"UIDNEXT") or max(client.search("*") if self.size else [], default=0) + 1

    def uids(self, *criteria: str, start: int = 1) -> list[int]:
        """Ascending, without mail that is flagged as deleted."""
        step = UIDS_PER_SEARCH if self.size > UIDS_PER_SEARCH else self.next_uid
        found: list[int] = []
        for low in range(start, self.next_uid, step):
            found += self.client.search(["UID", f"{low}:{min(low + step, self.next_uid) - 1}", "UNDELETED", *criteria])
        return sorted(found)

    def holding(self, uids: Sequence[int]) -> set[int]:
        """Those of a command's worth of UIDs that are still here."""
        return set(self.client.search(["UID", ",".join(map(str, uids)), "UNDELETED"]))

    def fetch(self, uids: Sequence[int]) -> Iterator[list[Fetched]]:
        """Batches in the order asked for, without marking anything read. Mail that has left is passed over."""
        for chunk in chunks(uids):
            sizes = self.client.fetch(chunk, ["RFC822.SIZE"])
            batch: list[int] = []
            size = 0
            for uid in chunk:
                batch.append(uid)
                size += sizes.get(uid, {}).get(b"RFC822.SIZE", 0)
                if size >= BYTES_PER_FETCH or uid == chunk[-1]:
                    yield self._fetch(batch)
                    batch, size = [], 0

    def _fetch(self, uids: list[int]) -> list[Fetched]:
        answers = self.client.fetch(uids, ["INTERNALDATE", f"BODY.PEEK[]<0.{MAX_MESSAGE_BYTES}>"])
        return [
            Fetched(uid, answer.get(b"INTERNALDATE") or timezone.now(), raw)
            for uid, answer in answers.items()
            if (raw := answer.get(b"BODY[]<0>", answer.get(b"BODY[]"))) is not None
        ]


def chunks(items: Sequence[T]) -> Iterator[Sequence[T]]:
    return (items[start : start + UIDS_PER_COMMAND] for start in range(0, len(items), UIDS_PER_COMMAND))
