"""Runs a job through the whole product: python -m tests.bench.live_mailbox JOB.tsv

The train rows are put in a Dovecot mailbox, which a running `spamweb serve` imports and trains on. The test rows
are then delivered, and counted where they end up. DATABASE_URL and REDIS_URL are passed on.
"""

import json
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

from classifier.job_file import read_job
from classifier.parsing import normalise
from spamweb.spamd.tagging import without_envelope
from tests.support import servers
from tests.support.mailbox import Mailbox
from tests.support.site import Site


def as_delivered(row):
    return without_envelope(normalise(row.file.read_bytes()))


def run(rows, site, mailbox):
    for row in rows:
        if row.split == "train":
            mailbox.deliver(as_delivered(row), folder="Junk" if row.label == "spam" else "INBOX", flags=["\\Seen"])
    site.add_user("ann")
    start = time.monotonic()
    site.add_account("ann", mailbox.details, servers.PASSWORD, "--mode", "filter")
    status = site.settled("ann")
    trained = time.monotonic()

    tests = [row for row in rows if row.split == "test"]
    for row in tests:
        mailbox.deliver(as_delivered(row), flags=[f"test-{row.label}"])  # a keyword, which the filter never reads
    delivered = time.monotonic()
    time.sleep(1)  # Dovecot tells an idle client within half a second
    errors = site.settled("ann")["errors"]
    sorted_at = time.monotonic()

    places = Counter(
        f"{flag.decode().removeprefix('test-')} in {folder}"
        for folder in ("INBOX", "Quarantine", "Junk")
        for _, flags, _ in mailbox.contents(folder).values()
        for flag in flags - {b"\\Seen"}
    )
    assert places.total() == len(tests)
    seconds = {
        "import and train": trained - start,
        "deliver": delivered - trained,
        "sort the rest": sorted_at - delivered,
    }
    return {
        "labels": status["labels"],
        "thresholds": status["thresholds"],
        "errors": errors,
        "seconds": {step: round(taken, 1) for step, taken in seconds.items()},
        **dict(sorted(places.items())),
    }


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, servers.dovecot() as server, Site(Path(folder)).serving() as site:
        print(json.dumps(run(read_job(Path(sys.argv[1])), site, Mailbox(server)), indent=2))
