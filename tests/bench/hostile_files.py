"""Time to answer each hostile file, under a cap of 1 GB: python -m tests.bench.hostile_files"""

import gzip
import json
import os
import resource
import struct
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from tests.classifier import saved
from tests.classifier.padded import HEAD, fill

MB = 2**20


def zip_of_entries(count):
    whole = saved.zipped({"a": HEAD})
    start, end = whole.index(b"PK\1\2"), whole.index(b"PK\5\6")
    index = whole[start:end] * count
    return whole[:start] + index + struct.pack("<4s8xIIH", b"PK\5\6", len(index), start, 0)


def gzip_of(start, unit, megabytes):
    return gzip.compress(start) + gzip.compress(fill(unit, 10 * MB)) * (megabytes // 10)


FILES = {
    "a message of 200 MB": lambda: HEAD + b"\n" + bytes(200 * MB),
    "the same in an mbox": lambda: saved.ENVELOPE + HEAD + b"\n" + bytes(200 * MB),
    "an mbox of From lines": lambda: saved.ENVELOPE + HEAD + b"\n" + fill(b"From a\n", 49 * MB),
    "10 GB of mbox, gzipped": lambda: gzip_of(saved.ENVELOPE + HEAD, b"\n", 10_000),
    "the same, gzipped twice": lambda: gzip.compress(gzip_of(saved.ENVELOPE + HEAD, b"\n", 10_000)),
    "10 GB of table, gzipped": lambda: gzip_of(b"subject,body,label\n", b"\n", 10_000),
    "a zip of bombs": lambda: saved.zipped(dict.fromkeys(map(str, range(50)), gzip_of(HEAD + b"\n", b"a", 1_000))),
    "a zip of 2 million files": lambda: zip_of_entries(2_000_000),
    "an endless row": lambda: b"subject,body,label\n" + fill(b'a,"\n",', 100 * MB),
    "an endless cell": lambda: b'subject,body,label\na,"' + fill(b"a" * 999 + b"\n", 100 * MB),
}


def cap():
    resource.setrlimit(resource.RLIMIT_AS, (2**30, 2**30))
    resource.setrlimit(resource.RLIMIT_CPU, (20, 20))


if __name__ == "__main__":
    print(f"load {os.getloadavg()[0]:.1f}")
    for name, make in FILES.items():
        with tempfile.NamedTemporaryFile() as file:
            Path(file.name).write_bytes(make())
            command = [Path(sys.executable).with_name("spamweb"), "inspect", "--json", file.name]
            started = time.monotonic()
            done = subprocess.run(command, capture_output=True, preexec_fn=cap)
            seconds = time.monotonic() - started
        answer = "FAILED" if done.returncode else json.loads(done.stdout.splitlines()[-1]).get("error", "read")
        print(f"{name:26} {seconds:5.1f} s  {answer}")
