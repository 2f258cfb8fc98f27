"""The table in docs/speed.md: python -m tests.bench.speed JOB.tsv FOLDER [--times 10] [--only PART...]

Run it as root on Linux, with Debian's iproute2, rspamd, spamd and bogofilter. Once it has the encoder, it moves into a
network of its own that holds only loopback. FOLDER is for its files. With --times, the job's mail is repeated, each
time under another subject.
"""

import argparse
import asyncio
import os
import re
import shutil
import statistics
import subprocess
import sys
import threading
import time
from contextlib import contextmanager
from itertools import count, cycle, islice
from pathlib import Path
from urllib.request import urlopen

from classifier.job_file import read_job
from tests.bench import peers
from tests.bench.live_mailbox import as_delivered
from tests.support import letters, servers
from tests.support.mailbox import Mailbox
from tests.support.site import Site
from tests.support.spamd import request

CLIENTS = 32
CHECKED_FILES = 20_000
PATIENCE = 3600

_GET_ENCODER = """
from classifier.bert.obtaining import obtain
from spamweb.training import encoder
result = obtain(encoder.source(), lambda *progress: None).name
"""
_STAGES = """
from collections import Counter
from spamweb.filtering.models import Verdict
result = Counter(Verdict.objects.values_list("decided_by", flat=True))
"""
_CORRECT = """
from spamweb.corpus.models import Message
from spamweb.filtering.corrections import learn
learn(Message.objects.filter(label__is_spam=True).last(), is_spam=True)
result = None
"""
_TUNE = """
from spamweb.jobs.queue import enqueue
result = enqueue("tune", 1).pk
"""
_STORED_BYTES = """
from spamweb.training.models import Artifact
result = [len(artifact.weights) for artifact in Artifact.objects.order_by("pk")][-2:]
"""
_numbers = count()


def anew(raw):
    """No cache can know it."""
    word = "".join(chr(ord("a") + int(digit)) for digit in f"{next(_numbers):07}")
    changed, found = re.subn(rb"(?im)^subject:", f"Subject: {word}".encode(), raw, count=1)
    return changed if found else f"Subject: {word}\n".encode() + raw


def timed(work, *arguments):
    start = time.monotonic()
    work(*arguments)
    return time.monotonic() - start


def send(port, requests, clients, expected):
    """Messages a second, and the 99th percentile in milliseconds."""
    waiting, delays = iter(requests), []

    async def client():
        for data in waiting:
            start = time.monotonic()
            reply = await peers.exchange(port, data)
            delays.append(time.monotonic() - start)
            assert expected in reply, reply[:300]

    async def everyone():
        await asyncio.gather(*(client() for _ in range(clients)))

    return len(requests) / timed(asyncio.run, everyone()), 1000 * statistics.quantiles(delays, n=100)[-1]


@contextmanager
def weighing(site):
    """Gives a list of the site's memory, a few times a second."""
    sizes, over = [], threading.Event()

    def weigh():
        while not over.wait(0.5):
            sizes.append(site.megabytes())

    threading.Thread(target=weigh).start()
    try:
        yield sizes
    finally:
        over.set()


def row(what, ours, peer=None, name=""):
    beside = f"{name} {peer:,.0f} | {ours / peer:.2f}" if peer else " | "
    print(f"| {what} | {ours:,.{0 if ours >= 100 else 1}f} | {beside} | {os.getloadavg()[0]:.1f} |", flush=True)


class Bench:
    def __init__(self, job, folder, times):
        self.folder, self.times = folder, times
        rows = read_job(job)
        self.tests = [as_delivered(row) for row in rows if row.split == "test"]
        self.mail, self.files = {}, {}
        for label in ("ham", "spam"):
            once = [as_delivered(row) for row in rows if row[:2] == ("train", label)]
            self.mail[label] = once + [anew(raw) for raw in once * (times - 1)]
            self.files[label] = sorted(letters.write(folder / "mail" / label, self.mail[label]).iterdir())
        self.size = sum(map(len, self.mail.values()))
        self.site = self.new_site("files")

    def new_site(self, name):
        site = Site(self.folder / name, SPAMWEB_KEPT_PER_CLASS=str(10**6))  # so that every verdict can be counted
        shutil.copytree(self.folder.parent / "encoder/data/encoders", site.data / "encoders")
        site.add_user("ann")
        return site

    def fresh(self, number):
        return [anew(raw) for raw in islice(cycle(self.tests), number)]

    def spamd(self, port, number, clients, expected=b"SPAMWEB_BY_"):
        return send(port, [request("PROCESS", raw) for raw in self.fresh(number)], clients, expected)

    def rspamd(self, number, clients):
        return send(
            peers.RSPAMD_SCANS, [peers.post("/checkv2", raw) for raw in self.fresh(number)], clients, b'"score"'
        )

    def learning(self):
        """It runs first, as the other parts need what it teaches."""
        lessons = [peers.post(f"/learn{label}", raw) for label, mail in self.mail.items() for raw in mail]
        theirs = send(peers.RSPAMD_LEARNS, lessons, CLIENTS, b"HTTP/")[0]
        with self.site.serving(), weighing(self.site) as sizes:
            start = time.monotonic()
            self.site.run("import", "ann", self.folder / "mail")
            row(f"File import of {self.size:,}, messages/s", self.size / (time.monotonic() - start))
            self.site.wait_for("SELECT count(*) FROM training_livemodel", PATIENCE)
            row("Import and first live model, messages/s", self.size / (time.monotonic() - start), theirs, "Rspamd")
            self.site.wait_for("SELECT count(*) FROM training_modelversion WHERE stages = 'bert'", PATIENCE)
            row("Until BERT is live too, s", time.monotonic() - start)
        row("Most memory meanwhile, all processes, MB", max(sizes))

    def race(self, site, name):
        """Returns how many messages the site was sent."""
        number = 3 * len(self.tests) * self.times
        self.spamd(site.spamd_port, 300, CLIENTS)
        ours = self.spamd(site.spamd_port, number, CLIENTS)[0]
        row(f"{name}, {CLIENTS} clients, messages/s", ours, self.rspamd(number, CLIENTS)[0], "Rspamd")
        return number + 300

    def scoring(self):
        with self.site.serving("--spamd-port", 0):
            number = self.race(self.site, "spamd")
            alone = self.spamd(self.site.spamd_port, 1000, 1)[1], self.rspamd(1000, 1)[1]
            row("spamd, one client, 99th percentile, ms", *alone, "Rspamd")
            time.sleep(5)
            row("Memory at rest, all processes, encoder loaded, MB", self.site.megabytes())
        stages = self.site.ask(_STAGES)
        assert sum(stages.values()) == number + 1000, stages
        row("Mail that reached BERT, %", 100 * stages.get("bert", 0) / sum(stages.values()))

    def without_bert(self):
        site = Site(self.site.folder, SPAMWEB_ENCODER="none")
        with site.serving("--spamd-port", 0):
            self.race(site, "spamd without BERT")

    def spamassassin(self):
        with self.site.serving("--spamd-port", 0), peers.spamassassin(*(files[:200] for files in self.files.values())):
            self.spamd(self.site.spamd_port, 300, CLIENTS)
            ours = self.spamd(self.site.spamd_port, 2000, CLIENTS)[0]
            row("spamd, messages/s", ours, self.spamd(peers.SPAMD, 200, peers.CORES, b"EX_OK")[0], "SpamAssassin")

    def checking(self):
        (many := self.folder / "many").mkdir()
        files = [many / f"{number}.eml" for number in range(CHECKED_FILES * self.times)]
        for file, source in zip(files, cycle(self.files["ham"] + self.files["spam"]), strict=False):
            file.hardlink_to(source)
        for option, label in (("-n", "ham"), ("-s", "spam")):
            peers.bogofilter(self.folder, option, self.files[label])
        ours = timed(self.site.run, "check", "ann", many, "--model", "mlp")
        theirs = timed(peers.bogofilter, self.folder, "-TT", files)
        row(f"`check --model mlp` on {len(files):,} files/s", len(files) / ours, len(files) / theirs, "bogofilter")

    def retraining(self):
        self.site.ask(_CORRECT)
        row("Retrain after a correction, BERT head included, s", timed(self.site.run, "train", "ann"))
        with self.site.serving("--spamd-port", 0):
            self.spamd(self.site.spamd_port, 300, CLIENTS)
            training = threading.Thread(target=self.site.run, args=("train", "ann"))
            training.start()
            time.sleep(4 * self.times**0.5)
            row("spamd during a retrain, 99th percentile, ms", self.spamd(self.site.spamd_port, 1000, 1)[1])
            training.join()

    def tuning(self):
        self.site.ask(_TUNE)
        start = time.monotonic()
        with self.site.serving(), weighing(self.site) as sizes:
            self.site.wait_for("SELECT count(*) FROM training_modelversion WHERE stages = 'tuned'", PATIENCE)
        row("Fine-tuning and its retrain, s", time.monotonic() - start)
        row("Most memory meanwhile, all processes, MB", max(sizes))
        before, after = self.site.ask(_STORED_BYTES)
        row("Stored model, MB", before / 2**20)
        row("Stored model, fine-tuned, MB", after / 2**20)

    def imap(self):
        site = self.new_site("imap")
        site.environment["SPAMWEB_IMPORT_PER_FOLDER"] = str(self.size)
        with servers.dovecot() as server, site.serving():
            mailbox = Mailbox(server)
            mailbox.plant(self.mail["ham"] + self.mail["spam"])
            start = time.monotonic()
            site.add_account("ann", mailbox.details, servers.PASSWORD)
            site.wait_for(f"SELECT count(*) >= {self.size} FROM mailboxes_copy", PATIENCE)
            row("IMAP import, messages/s", self.size / (time.monotonic() - start))

    def starting(self):
        start = time.monotonic()
        with self.site.serving():
            urlopen(self.site.url).read()
            row("`serve` to its first page, s", time.monotonic() - start)
        row("`--help`, ms", 1000 * timed(self.site.run, "--help"))


PARTS = ["scoring", "without_bert", "spamassassin", "checking", "retraining", "imap", "starting", "tuning"]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("job", type=Path)
    parser.add_argument("folder", type=lambda name: Path(name).absolute())
    parser.add_argument("--times", type=int, default=1)
    parser.add_argument("--only", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument("--isolated", action="store_true", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if not options.isolated:
        (options.folder / "encoder").mkdir(parents=True, exist_ok=True)
        Site(options.folder / "encoder").ask(_GET_ENCODER)
        os.execvp("unshare", ["unshare", "--net", *sys.orig_argv, "--isolated"])
    subprocess.run(["ip", "link", "set", "lo", "up"], check=True)

    shutil.rmtree(options.folder / "run", ignore_errors=True)
    bench = Bench(options.job, options.folder / "run", options.times)
    print("| What | spamweb | Peer | Ratio | Load |\n|---|---|---|---|---|")
    with peers.rspamd(options.folder / "rspamd"):
        for part in ("learning", *options.only):
            getattr(bench, part)()


if __name__ == "__main__":
    main()
