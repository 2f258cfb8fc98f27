"""A person's own mail app, on a new mailbox."""

import email.policy
import subprocess
import uuid

from imapclient import IMAPClient

from tests.support import letters
from tests.support.servers import PASSWORD, require


class Mailbox:
    def __init__(self, server, folders=("Junk", "Sent")):
        self.server, self.login = server, f"{uuid.uuid4().hex[:8]}@home.example"
        self.client = IMAPClient("127.0.0.1", server.port, ssl=False)
        self.client.login(self.login, PASSWORD)
        self.client._imap.debug = 0
        # Dovecot carries these out even where it is set up not to announce them.
        self.client._cached_capabilities = (*self.client.capabilities(), b"MOVE", b"UIDPLUS")
        for folder in folders:
            self.client.create_folder(folder)

    @property
    def details(self):
        return {"host": "127.0.0.1", "port": self.server.port, "security": "none", "login": self.login}

    def deliver(self, *messages, folder="INBOX", flags=(), date=None):
        for raw in messages:
            self.client.append(folder, raw, flags, date)

    def plant(self, messages):
        """Read mail, written straight into the inbox's Maildir, which is much quicker than delivering it."""
        folder = self.server.home / "mail" / self.login / "Maildir" / "cur"
        for number, raw in enumerate(messages):
            file = folder / f"{10**9 + number}.planted,S={len(raw)}:2,S"
            file.write_bytes(raw)
            file.chmod(0o644)
        assert self.client.select_folder("INBOX", readonly=True)[b"EXISTS"] == number + 1

    def fill(self, each=30):
        self.deliver(*map(letters.ham, range(each)), flags=["\\Seen"])
        self.deliver(*map(letters.spam, range(each)), folder="Junk")

    def renumber(self, folder):
        """Give the folder a new UIDVALIDITY, as a restore from backup does."""
        validity = self.client.folder_status(folder, ["UIDVALIDITY"])[b"UIDVALIDITY"] + 1000
        change = ["mailbox", "update", "-u", self.login, "--uid-validity", str(validity), folder]
        self.client.select_folder("Sent", readonly=True)
        doveadm = [require("doveadm", "dovecot-core"), "-c", self.server.home / "dovecot.conf"]
        subprocess.run([*doveadm, *change], check=True, capture_output=True)

    def contents(self, folder="INBOX"):
        """By UID: bytes, flags and date."""
        self.client.select_folder(folder, readonly=True)
        fetched = self.client.fetch(self.client.search("ALL"), ["BODY.PEEK[]", "FLAGS", "INTERNALDATE"])
        return {
            uid: (item[b"BODY[]"], set(item[b"FLAGS"]) - {b"\\Recent"}, item[b"INTERNALDATE"])
            for uid, item in fetched.items()
        }

    def subjects(self, folder="INBOX"):
        return [subject_of(raw) for raw, flags, _ in self.contents(folder).values() if b"\\Deleted" not in flags]

    def drag(self, subject, source, target, by_copying=False):
        self.move(self.select(subject, source), target, by_copying)

    def select(self, subject, source):
        uids = [uid for uid, (raw, *_) in self.contents(source).items() if subject_of(raw) == subject]
        assert uids
        self.client.select_folder(source)
        return uids

    def move(self, uids, target, by_copying=False):
        if by_copying:
            self.client.copy(uids, target)
            self.delete(uids)
        else:
            self.client.move(uids, target)

    def delete(self, uids):
        self.client.delete_messages(uids)
        self.client.uid_expunge(uids)


def subject_of(raw):
    return str(email.message_from_bytes(raw, policy=email.policy.default)["subject"])
