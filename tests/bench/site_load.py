"""A steady load on `spamweb serve --spamd-port`, spread over many users, with slow and oversized clients among it.

    python -m tests.bench.site_load JOB.tsv FOLDER [--users 500] [--rate 200] [--seconds 300]

A model is trained on the job's training rows, then fine-tuned, and both are kept in FOLDER for the next run. Each user
gets a copy of one, which is stored, loaded and cached as their own. The test rows are sent, each time under a new
Message-ID.
"""

import argparse
import asyncio
import os
import random
import shutil
import time
from collections import Counter
from contextlib import suppress
from itertools import count
from pathlib import Path

from spamweb.spamd.tagging import without_envelope
from tests.support.site import Site
from tests.support.spamd import request

SLOW_CLIENTS = 50

_CLONE = """
from spamweb.accounts.models import User
from spamweb.training import versions
stored = {one.stages: one.artifact for one in versions.history(User.objects.get()).reverse()}
for number in range(%d):
    artifact = stored["bert" if number %% 10 else "tuned"]
    versions.publish(User.objects.create(username=f"user{number}"), bytes(artifact.weights), artifact.scores)
result = {name: len(artifact.weights) for name, artifact in stored.items()}
"""
_RECORDED = """
from collections import Counter
from spamweb.filtering.models import Verdict
result = Counter(Verdict.objects.values_list("decided_by", flat=True))
"""


def train(site, rows):
    site.add_user("ann")
    for label in ("ham", "spam"):
        site.run("import", "ann", *(path for kind, path in rows if kind == label), "--as", label)
    site.run("train", "ann")
    site.run("train", "ann", "--fine-tune")


class Load:
    def __init__(self, site, mail, users):
        self.site, self.mail, self.users = site, mail, users
        self.answers, self.hostile, self.delays, self.megabytes = Counter(), Counter(), [], []
        self.numbers, self.random = count(), random.Random(0)

    async def run(self, rate, seconds):
        nuisances = [self.drip() for _ in range(SLOW_CLIENTS)]
        nuisances += [self.bulk(10, "10 MB"), self.bulk(60, "60 MB"), self.weigh()]
        background = list(map(asyncio.create_task, nuisances))
        began = time.monotonic()
        async with asyncio.TaskGroup() as group:
            for number in range(rate * seconds):  # on time, whether or not earlier ones have been answered
                await asyncio.sleep((due := began + number / rate) - time.monotonic())
                group.create_task(self.send(due))
        took = time.monotonic() - began
        for task in background:
            task.cancel()
        return took

    async def send(self, due):
        self.answers[await self.ask(self.random.choice(self.mail))] += 1
        self.delays.append(time.monotonic() - due)

    async def ask(self, raw):
        raw = b"Message-ID: <%d@load.example>\n" % next(self.numbers) + raw
        try:
            reader, writer = await asyncio.open_connection("127.0.0.1", self.site.spamd_port)
            writer.write(request("PROCESS", raw, f"user{self.random.randrange(self.users)}"))
            reply = await reader.read()
            writer.close()
        except OSError as error:
            return type(error).__name__
        return "judged" if b"SPAMWEB_BY_" in reply[:500] else reply.partition(b"\r")[0].decode()

    async def drip(self):
        while True:
            with suppress(OSError):
                _, writer = await asyncio.open_connection("127.0.0.1", self.site.spamd_port)
                for byte in request("CHECK", self.mail[0]):
                    writer.write(bytes([byte]))
                    await writer.drain()
                    await asyncio.sleep(1)
            self.hostile["slow: let go"] += 1

    async def bulk(self, megabytes, name):
        raw = b"Subject: A large one\n\n" + b"Line after line of text.\n" * (megabytes * 2**20 // 25)
        while True:
            await asyncio.sleep(14)
            self.hostile[f"{name}: {await self.ask(raw)}"] += 1

    async def weigh(self):
        while True:
            self.megabytes.append(await asyncio.to_thread(self.site.megabytes))
            await asyncio.sleep(1)


def processor_seconds(site):
    times = (Path(f"/proc/{pid}/stat").read_text().split()[13:15] for pid in site.processes())
    return sum(int(ticks) for pair in times for ticks in pair) / os.sysconf("SC_CLK_TCK")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("job", type=Path)
    parser.add_argument("folder", type=Path)
    for name, default in (("users", 500), ("rate", 200), ("seconds", 300)):
        parser.add_argument(f"--{name}", type=int, default=default)
    options = parser.parse_args()
    rows = [line.split("\t") for line in options.job.read_text().splitlines()]

    trained, folder = options.folder / "trained", options.folder / "run"
    if not trained.exists():
        trained.mkdir(parents=True)
        train(Site(trained), [(label, path) for split, label, path in rows if split == "train"])
    shutil.rmtree(folder, ignore_errors=True)
    site = Site(shutil.copytree(trained, folder))
    print("Models' bytes:", site.ask(_CLONE % options.users))

    mail = [without_envelope(Path(path).read_bytes()) for split, _, path in rows if split == "test"]
    load = Load(site, mail, options.users)
    with site.serving("--spamd-port", 0):
        before = processor_seconds(site)
        took = asyncio.run(load.run(options.rate, options.seconds))
        cores = (processor_seconds(site) - before) / took
    recorded, delays = site.ask(_RECORDED), sorted(load.delays)
    large = sum(number for name, number in load.hostile.items() if name.endswith("judged"))
    shares = {"median": 0.5, "99th percentile": 0.99, "slowest": 1}
    print(f"{len(delays):,} messages in {took:.1f} s, {len(delays) / took:.1f}/s: {dict(load.answers)}")
    print(
        "Milliseconds:", {name: round(1000 * delays[int(share * (len(delays) - 1))]) for name, share in shares.items()}
    )
    print(f"Recorded {sum(recorded.values()):,} of {load.answers['judged'] + large:,} verdicts: {recorded}")
    print(f"Memory of all processes (PSS): at most {max(load.megabytes):.0f} MB. Cores used: {cores:.2f}")
    print("Other clients:", dict(load.hostile))
    print("Load average:", os.getloadavg())


if __name__ == "__main__":
    main()
