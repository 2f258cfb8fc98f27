"""Delivers and drags mail while the service is killed and its connections are cut, then accounts for every message."""

import random
import time
from collections import Counter, defaultdict
from contextlib import ExitStack
from datetime import UTC, datetime, timedelta

from tests.support import letters, servers
from tests.support.mailbox import Mailbox, subject_of
from tests.support.relay import Relay

EXTENSIONS = ("MOVE UIDPLUS", "UIDPLUS", "")
FOLDERS = {"inbox": "INBOX", "quarantine": "Quarantine", "junk": "Junk", "archive": "Archive"}
FLAGS = (b"\\Seen", b"\\Flagged", b"\\Answered", b"$Work")
RECORDS = """
from spamweb.corpus.models import Message
rows = Message.objects.filter(subject__contains="#").values_list("subject", "verdict__outcome", "label__is_spam")
result = {subject: rest for subject, *rest in rows}
"""


class Soak:
    def __init__(self, site, seed):
        self.site, self.pick = site, random.Random(seed)
        self.delivered = {}  # by subject: bytes, flags and date
        self.dragged = {}  # by subject: from and to
        self.tally = Counter()

    def run(self, messages, kills):
        with ExitStack() as stack:
            self._connect(stack)
            with self.site.serving():
                assert self.site.settled("ann")["ready"]
            for life in range(1, kills + 1):
                with self.site.serving():
                    self._live(messages * life // kills - len(self.delivered))
                    self.site.kill()
                self.tally["kills"] += 1
                self._drag()
            with self.site.serving():
                servers.eventually(self._is_at_rest, 300)
                self._check()
        return dict(self.tally, delivered=len(self.delivered), dragged=len(self.dragged))

    def _connect(self, stack):
        self.site.add_user("ann")
        self.mailboxes, self.relays = [], []
        for extensions in EXTENSIONS:
            server = stack.enter_context(servers.dovecot(f"imap_capability = IMAP4rev1 IDLE {extensions}\n"))
            mailbox, relay = Mailbox(server, ("Junk", "Sent", "Archive")), stack.enter_context(Relay(server.port))
            mailbox.fill(20)
            self.site.add_account("ann", mailbox.details | {"port": relay.port}, servers.PASSWORD, "--mode", "filter")
            self.mailboxes.append(mailbox)
            self.relays.append(relay)

    def _live(self, count):
        """Between a start and a kill."""
        for _ in range(count):
            self._deliver()
            time.sleep(self.pick.uniform(0, 5 / count))
            if self.pick.random() < 5 / count:
                self._drag()
            if self.pick.random() < 2 / count:
                self.pick.choice(self.relays).cut()
                self.tally["cuts"] += 1

    def _deliver(self):
        kind = self.pick.choice(["ham", "ham", "spam", "spam", "doubtful"])
        subject = f"{kind} #{len(self.delivered)}"
        raw = letters.doubtful(subject) if kind == "doubtful" else getattr(letters, kind)(self.pick.random(), subject)
        raw, flags = raw.replace(b"\n", b"\r\n"), set(self.pick.sample(FLAGS, self.pick.randrange(3)))
        date = datetime(2020, 1, 1, tzinfo=UTC) + timedelta(seconds=self.pick.randrange(10**8))
        self.pick.choice(self.mailboxes).deliver(raw, flags=list(flags), date=date)
        self.delivered[subject] = (raw, flags, date.astimezone().replace(tzinfo=None))

    def _drag(self):
        """Mostly the newest mail, which we may be in the middle of moving."""
        mailbox, source = self.pick.choice(self.mailboxes), self.pick.choice(["INBOX", "Junk", "Junk", "Quarantine"])
        target = "Junk" if source == "INBOX" else self.pick.choice(["INBOX", "Archive"])
        mailbox.client.select_folder(source)
        newest = mailbox.client.fetch(mailbox.client.search("UNDELETED")[-5:], ["BODY.PEEK[HEADER]"])
        subjects = {subject_of(item.get(b"BODY[HEADER]", b"")): uid for uid, item in newest.items()}
        # From the inbox, only what stays there: no client can keep two of them from copying one message at once.
        wanted = "ham #" if source == "INBOX" else "#"
        if choices := [subject for subject in subjects if wanted in subject and subject not in self.dragged]:
            subject = self.pick.choice(choices)
            mailbox.move([subjects[subject]], target, by_copying=self.pick.random() < 0.5)
            self.dragged[subject] = source, target

    def _is_at_rest(self):
        """Trainings may go on: they move no mail."""
        waiting = """
from spamweb.mailboxes.models import Account, Move, Stumble
from spamweb.jobs.models import Job
result = [
    str(min(Account.objects.values_list("synced_at", flat=True))),
    Move.objects.filter(state__in=Move.OPEN).count() + Stumble.objects.count(),
    Job.objects.filter(kind="sync", state__in=["waiting", "running"]).count(),
]"""
        self.ended_at = getattr(self, "ended_at", datetime.now(UTC) - timedelta(seconds=1))
        synced_at, *work = self.site.ask(waiting)
        return datetime.fromisoformat(synced_at) > self.ended_at and not any(work)

    def _check(self):
        found = defaultdict(list)
        for mailbox in self.mailboxes:
            for folder in FOLDERS.values():
                for raw, flags, date in mailbox.contents(folder).values():
                    # Without UIDPLUS, the original of a move stays behind, flagged as deleted.
                    if not (b"\\Deleted" in flags and mailbox is self.mailboxes[-1]):
                        found[subject_of(raw)].append((folder, (raw, flags, date)))
        records = self.site.ask(RECORDS)
        for subject, original in self.delivered.items():
            outcome, label = records[subject]
            source, target = self.dragged.get(subject, (None, None))
            places = [folder for folder, _ in found[subject]]
            assert places == [target or FOLDERS.get(outcome)], (subject, places, outcome, source, target)
            assert found[subject][0][1] == original, subject
            # Mail that is dragged to Junk before we have ever seen it looks like the provider's doing.
            lesson = target == "Junk" if target and outcome else None
            assert label == lesson, (subject, label, outcome, source, target)
            self.tally[f"in {places[0]}"] += 1
            self.tally["learned"] += label is not None
