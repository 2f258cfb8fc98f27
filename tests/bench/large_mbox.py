"""Memory and rate of an import: python -m tests.bench.large_mbox MEGABYTES FOLDER_OF_MESSAGES"""

import os
import resource
import sys
import tempfile
import time
from itertools import cycle
from pathlib import Path

from spamweb.spamd.tagging import without_envelope
from tests.classifier import saved
from tests.support.site import Site


def write_mbox(path, size, folder):
    """The folder's messages over and over, made distinct, and every 5,000th with an attachment of 25 MB."""
    files = sorted(path for path in folder.rglob("*") if path.is_file())
    with path.open("wb") as mbox:
        for number, file in enumerate(cycle(files)):
            if mbox.tell() > size:
                return
            header = b"Message-ID: <%d@bench.example>\n" % number
            if number % 5_000:
                raw = file.read_bytes()
                mbox.write(saved.mbox([header + without_envelope(raw) + b"\n"]))
                continue
            mbox.write(saved.ENVELOPE + header + b"Content-Type: multipart/mixed; boundary=b\n\n--b\n\nHere.\n--b\n")
            mbox.write(b"Content-Type: video/mp4\nContent-Transfer-Encoding: base64\n\n")
            mbox.writelines(b"QUJD" * 19 + b"\n" for _ in range(25 * 2**20 // 57))
            mbox.write(b"--b--\n\n")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        site, megabytes = Site(Path(folder)), int(sys.argv[1])
        write_mbox(site.folder / "Inbox", megabytes * 2**20, Path(sys.argv[2]))
        site.add_user("ann")
        started = time.monotonic()
        counts = site.run("import", "ann", "Inbox").stdout.strip()
        seconds, usage = time.monotonic() - started, resource.getrusage(resource.RUSAGE_CHILDREN)
    print(f"{megabytes} MB: {counts} in {seconds:.0f} s, {int(counts.split()[0]) / seconds:.0f} messages/s")
    print(f"peak {usage.ru_maxrss >> 10} MB; processor {usage.ru_utime + usage.ru_stime:.0f} s")
    print(f"load {os.getloadavg()[0]:.1f}")
