"""Reading a folder, within the limits that servers set."""

from collections.abc import Iterator, Sequence
from datetime import datetime
from typing import NamedTuple, TypeVar

from django.utils import timezone
from imapclient import IMAPClient

from classifier.parsing import MAX_MESSAGE_BYTES
from spamweb.mailboxes.models import Folder
from spamweb.mailboxes.trouble import refusal_as

UIDS_PER_COMMAND = 80  # keeps a command under 1,000 bytes
UIDS_PER_SEARCH = 50_000  # keeps an answer under imaplib's megabyte a line
BYTES_PER_FETCH = 8 * 2**20

T = TypeVar("T")


class Fetched(NamedTuple):
    uid: int
    delivered_at: datetime
    raw: bytes
    flags: tuple[bytes, ...]


class OpenFolder:
    """The folder that a connection has selected. Opening another ends its use."""

    def __init__(self, client: IMAPClient, folder: Folder, *, writable: bool = False) -> None:
        with refusal_as(f"Cannot open the folder {folder.name}"):
            status = client.select_folder(folder.name, readonly=not writable)
        self.client, self.folder = client, folder
        self.size: int = status[b"EXISTS"]
        self.uid_validity: int = status[b"UIDVALIDITY"]
        self.next_uid: int = status.get(b"UIDNEXT") or max(client.search("*") if self.size else [], default=0) + 1

    def uids(self, *criteria: str, start: int = 1) -> list[int]:
        """Ascending, without mail that is flagged as deleted."""
        step = UIDS_PER_SEARCH if self.size > UIDS_PER_SEARCH else self.next_uid
        found: list[int] = []
        for low in range(start, self.next_uid if self.size else 0, step):
            found += self.client.search(["UID", f"{low}:{min(low + step, self.next_uid) - 1}", "UNDELETED", *criteria])
        return sorted(found)

    def newest(self, count: int) -> list[int]:
        """Without listing the older mail, however much there is."""
        oldest = self.client.search(str(self.size - count + 1)) if self.size > count else []
        return self.uids(start=min(oldest, default=1))

    def holding(self, uids: Sequence[int]) -> set[int]:
        """Those of these UIDs that are still here."""
        criteria = (["UID", ",".join(map(str, chunk)), "UNDELETED"] for chunk in chunks(uids))
        return {uid for criterion in criteria for uid in self.client.search(criterion)}

    def batches(self, uids: Sequence[int]) -> Iterator[list[int]]:
        """A command's worth of UIDs, split so that each part is small enough to fetch at once."""
        sizes = self.client.fetch(uids, ["RFC822.SIZE"]) if len(uids) > 1 else {}
        batch: list[int] = []
        size = 0
        for uid in uids:
            batch.append(uid)
            size += sizes.get(uid, {}).get(b"RFC822.SIZE") or 0
            if size >= BYTES_PER_FETCH or uid == uids[-1]:
                yield batch
                batch, size = [], 0

    def fetch(self, uids: Sequence[int]) -> list[Fetched]:
        """Without marking anything read. Mail that has left is passed over."""
        answers = self.client.fetch(uids, ["FLAGS", "INTERNALDATE", f"BODY.PEEK[]<0.{MAX_MESSAGE_BYTES}>"])
        return [
            Fetched(uid, answer.get(b"INTERNALDATE") or timezone.now(), raw, answer.get(b"FLAGS", ()))
            for uid, answer in answers.items()
            if (raw := answer.get(b"BODY[]<0>", answer.get(b"BODY[]")))
        ]


def chunks(items: Sequence[T]) -> Iterator[Sequence[T]]:
    return (items[start : start + UIDS_PER_COMMAND] for start in range(0, len(items), UIDS_PER_COMMAND))
