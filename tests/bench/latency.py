"""Times the running product against Dovecot: python -m tests.bench.latency PART [JOB.tsv]

PART is one of the functions named in PARTS. With a job file its mail is used, and otherwise made-up mail.
DATABASE_URL and REDIS_URL are passed on. Memory is read from /proc.
"""

import json
import os
import random
import re
import statistics
import sys
import tempfile
import time
from itertools import cycle
from pathlib import Path

from classifier.job_file import read_job
from tests.bench.live_mailbox import as_delivered
from tests.support import letters, servers
from tests.support.mailbox import Mailbox
from tests.support.site import Site

PROBE_SENDER = "probe@deals.example"
PREPARE = f"""
from spamweb.accounts.models import User
from spamweb.filtering import rules
result = rules.add(User.objects.get(username="ann"), "block", None, "{PROBE_SENDER}").pk
"""
CONNECTIONS = """
from django.db import connection
result = connection.cursor().execute("SELECT count(*) - 1 FROM pg_stat_activity WHERE datname <> ''").fetchone()[0]
"""
JOBS = """
from spamweb.jobs.models import Job
result = dict(Job.objects.filter(state="running").values_list("kind", "done"))
"""


class Bench:
    def __init__(self, site, server, job):
        self.site, self.server = site, server
        rows = read_job(Path(job)) if job else []
        self.ham = [as_delivered(row) for row in rows if row.label == "ham"] or list(map(letters.ham, range(300)))
        self.spam = [as_delivered(row) for row in rows if row.label == "spam"] or list(map(letters.spam, range(300)))
        self.probes = enumerate(cycle(self.spam[300:] or self.spam))
        self.mailbox = Mailbox(server)
        self.mailbox.deliver(*self.ham[:300], flags=["\\Seen"])
        self.mailbox.deliver(*self.spam[:300], folder="Junk")
        site.add_user("ann")
        site.ask(PREPARE)
        site.add_account("ann", self.mailbox.details, servers.PASSWORD, "--mode", "filter")

    def probe(self, mailbox):
        """Seconds from a delivery until it is in Junk. The model scores it, and a rule makes sure that it moves."""
        number, raw = next(self.probes)
        raw = re.sub(rb"(?im)^from:", b"X-Was-From:", raw)
        before = mailbox.client.folder_status("Junk", ["UIDNEXT"])
        mailbox.deliver(f"From: {PROBE_SENDER}\nCc: {number}@home.example\n".encode() + raw)
        start = time.monotonic()
        servers.eventually(lambda: mailbox.client.folder_status("Junk", ["UIDNEXT"]) != before)
        return time.monotonic() - start

    def latency(self, count, mailboxes=None):
        seconds = []
        for _ in range(count):
            time.sleep(random.uniform(0, 0.4))
            seconds.append(self.probe(random.choice(mailboxes or [self.mailbox])))
        return summary(seconds)

    def memory(self, field="VmHWM"):
        return int(re.search(rf"{field}:\s+(\d+)", Path(f"/proc/{self.site.process.pid}/status").read_text())[1]) >> 10

    def large_mailbox(self, count):
        """Each message differs by a header that is part of its identity."""
        mailbox, numbered = Mailbox(self.server), zip(range(count), cycle(self.ham), strict=False)
        mailbox.plant(f"Cc: {number}@home.example\n".encode() + raw for number, raw in numbered)
        return mailbox


def summary(seconds):
    slow = statistics.quantiles(seconds, n=20, method="inclusive")[-1]
    figures = {"median": statistics.median(seconds), "95th": slow, "max": max(seconds), "load": os.getloadavg()[0]}
    return {"count": len(seconds)} | {name: round(value, 2) for name, value in figures.items()}


def quiet(bench):
    with bench.site.serving():
        bench.site.settled("ann")
        yield "seconds to sort", bench.latency(40)
        yield "peak MB", bench.memory()
    restarts = []
    for _ in range(5):
        with bench.site.serving():
            bench.probe(bench.mailbox)
            bench.mailbox.deliver(*bench.ham[-200:])  # so that the kill finds a sync at work
            time.sleep(0.3)
            bench.site.kill()
        bench.mailbox.deliver(letters.ham())
        start = time.monotonic()
        with bench.site.serving():
            bench.probe(bench.mailbox)
            restarts.append(time.monotonic() - start)
    yield "seconds from a restart until new mail is sorted", summary(restarts)


def importing(bench, count=100_000):
    """With the limit for each folder lifted, so that all of it is read."""
    large = bench.large_mailbox(count)
    bench.site.environment["SPAMWEB_IMPORT_PER_FOLDER"] = str(count)
    bench.site.add_user("bob")
    with bench.site.serving():
        bench.site.settled("ann")
        bench.site.add_account("bob", large.details, servers.PASSWORD)
        start, memory = time.monotonic(), {0: bench.memory("VmRSS")}
        yield "seconds to sort during the import", bench.latency(30)
        while (done := bench.site.ask(JOBS).get("import", count)) < count:
            memory[done] = bench.memory("VmRSS")
            time.sleep(15)
        yield "messages a second, at least", round(count / (time.monotonic() - start))
        yield "MB by messages read", memory
        yield "peak MB", bench.memory()


def training(bench):
    bench.mailbox.deliver(*bench.ham[300:3000], flags=["\\Seen"])
    retrain = "from spamweb.jobs.queue import enqueue; result = enqueue('train', 1).pk"
    with bench.site.serving():
        bench.site.settled("ann")
        seconds = []
        while len(seconds) < 30:
            bench.site.ask(retrain)
            servers.eventually(lambda: len(bench.site.processes()) > 1)
            while len(bench.site.processes()) > 1 and len(seconds) < 30:
                seconds.append(bench.probe(bench.mailbox))
        yield "seconds to sort during a training", summary(seconds)
        bench.site.kill()


def crowd(bench, count=200):
    mailboxes = [Mailbox(bench.server) for _ in range(count - 1)]
    with bench.site.serving():
        bench.site.settled("ann")
    bench.site.ask(f"""
from spamweb.accounts.models import User
from spamweb.jobs.models import Job
from spamweb.mailboxes.lifecycle import add_account
ann, common = User.objects.get(), dict(password={servers.PASSWORD!r}, mode="filter", by_operator=True)
result = [add_account(ann, **common, **details).pk for details in {[mailbox.details for mailbox in mailboxes]!r}]
Job.objects.filter(kind="import").delete()""")
    unsynced = "from spamweb.mailboxes.models import Account; result = Account.objects.filter(synced_at=None).count()"
    start = time.monotonic()
    with bench.site.serving():
        servers.eventually(lambda: not bench.site.ask(unsynced), 300)
        yield "seconds until all are connected and synced", round(time.monotonic() - start, 1)
        yield "seconds to sort", bench.latency(40, mailboxes)
        files = [str(path.resolve()) for path in Path(f"/proc/{bench.site.process.pid}/fd").iterdir()]
        yield "sockets", sum("socket:" in name for name in files)
        if "DATABASE_URL" in os.environ:
            yield "database connections", bench.site.ask(CONNECTIONS)
        yield "peak MB", bench.memory()


PARTS = {part.__name__: part for part in (quiet, importing, training, crowd)}

if __name__ == "__main__":
    roomy = "default_process_limit = 1000\ndefault_client_limit = 2000\n"
    with tempfile.TemporaryDirectory() as folder, servers.dovecot(roomy) as server:
        for name, value in PARTS[sys.argv[1]](Bench(Site(Path(folder)), server, "".join(sys.argv[2:]))):
            print(f"{name}: {json.dumps(value)}", flush=True)
