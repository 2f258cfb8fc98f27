"""A person's own mail app, on a new mailbox."""

import email.policy
import uuid

from imapclient import IMAPClient

from tests.support import letters
from tests.support.servers import PASSWORD


class Mailbox:
    def __init__(self, server, folders=("Junk", "Sent")):
        self.server, self.login = server, f"{uuid.uuid4().hex[:8]}@home.example"
        self.client = IMAPClient("127.0.0.1", server.port, ssl=False)
        self.client.login(self.login, PASSWORD)
        for folder in folders:
            self.client.create_folder(folder)

    @property
    def details(self):
        return {"host": "127.0.0.1", "port": self.server.port, "security": "none", "login": self.login}

    def deliver(self, *messages, folder="INBOX", flags=(), date=None):
        for raw in messages:
            self.client.append(folder, raw, flags, date)

    def fill(self, each=30):
        self.deliver(*map(letters.ham, range(each)), flags=["\\Seen"])
        self.deliver(*map(letters.spam, range(each)), folder="Junk")

    def contents(self, folder="INBOX"):
        """By UID: bytes, flags and date."""
        self.client.select_folder(folder, readonly=True)
        fetched = self.client.fetch(self.client.search("ALL"), ["BODY.PEEK[]", "FLAGS", "INTERNALDATE"])
        return {
            uid: (item[b"BODY[]"], set(item[b"FLAGS"]) - {b"\\Recent"}, item[b"INTERNALDATE"])
            for uid, item in fetched.items()
        }

    def subjects(self, folder="INBOX"):
        return [_subject(raw) for raw, flags, _ in self.contents(folder).values() if b"\\Deleted" not in flags]

    def drag(self, subject, source, target):
        uids = [uid for uid, (raw, *_) in self.contents(source).items() if _subject(raw) == subject]
        assert uids
        self.client.select_folder(source)
        self.client.move(uids, target)


def _subject(raw):
    return str(email.message_from_bytes(raw, policy=email.policy.default)["subject"])
