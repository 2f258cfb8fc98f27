"""Feeds the readers damaged files: python -m tests.bench.fuzz_reading SECONDS SEED [FOLDER OF MORE SAMPLES...]"""

import faulthandler
import gzip
import random
import resource
import sys
import tempfile
import time
import traceback
from pathlib import Path

from classifier.files import Found
from classifier.formats.names import kind_of_folder
from classifier.parsing import parse
from classifier.slimming import text_only, unwrapped, without_attachments
from tests.classifier import saved
from tests.classifier.padded import PADDED
from tests.classifier.test_files import SAMPLES, read
from tests.classifier.test_parsing import FRAGMENTS
from tests.support.training import features_of

PACKERS = [gzip.compress, lambda data: saved.zipped({"a/b": data}), lambda data: saved.tarred({"a/b": data})]


def damaged(pick, samples):
    data = bytearray(pick.choice(samples))
    for _ in range(pick.choice([1, 2, 5, 20])):
        at = pick.randrange(min(len(data), pick.choice([100, 2_000, len(data)])) + 1)
        other = pick.choice(samples)
        splice = other[(start := pick.randrange(len(other) + 1)) : start + pick.randrange(200)]
        new = pick.choice([pick.randbytes(pick.randint(1, 4)), b"\xff" * 4, bytes(4), pick.choice(FRAGMENTS), splice])
        new *= pick.choice([1] * 30 + [50, 2_000])
        data[at : at + pick.choice([0, len(new), len(new), pick.randrange(100)])] = new
    return bytes(data)


def exercise(data, name):
    messages = [(data, parse(data))]
    for item in read(data, name):
        kind_of_folder(item.place.folders)
        messages += [(item.entry.raw, item.mail)] if isinstance(item, Found) else []
    for raw, mail in messages:
        features_of(mail)
        without_attachments(unwrapped(raw))
        assert mail.date is None or mail.date.tzinfo
        assert b"\0" not in text_only(mail) + mail.sender.encode() + mail.header("from").encode()


if __name__ == "__main__":
    resource.setrlimit(resource.RLIMIT_DATA, (2**30, 2**30))
    pick = random.Random(int(sys.argv[2]))
    own = [*SAMPLES, *(make(3_000) for make in PADDED.values())]
    files = [path for folder in sys.argv[3:] for path in sorted(Path(folder).rglob("*")) if path.is_file()]
    more = [path.read_bytes() for path in files if path.stat().st_size < 50_000 and path.suffix != ".json"] or own
    runs, faults, slowest = 0, 0, 0.0
    while time.process_time() < int(sys.argv[1]):
        data = damaged(pick, pick.choice([own, more]))
        data = damaged(pick, [pick.choice(PACKERS)(data)]) if pick.random() < 0.1 else data
        started = time.process_time()
        faulthandler.dump_traceback_later(20, exit=True)
        try:
            exercise(data, pick.choice(["file", "file", "a.csv", "a.eml"]))
        except Exception:
            faults += 1
            with tempfile.NamedTemporaryFile(prefix="fuzz-", delete=False) as kept:
                kept.write(data)
            print(kept.name, traceback.format_exc(-2))
        runs, slowest = runs + 1, max(slowest, time.process_time() - started)
    print(f"{runs} files, {faults} exceptions, the slowest in {slowest:.2f} s")
