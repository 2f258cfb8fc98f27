"""Time and memory for each padded message, under a cap of 1 GB: python -m tests.bench.padded_mail [NAME...]"""

import multiprocessing
import os
import resource
import sys
import time

from classifier.features import extract
from classifier.parsing import parse
from classifier.slimming import without_attachments
from classifier.wording import wording
from tests.classifier.padded import PADDED, PITCH

SIZES = (490_000, 4_900_000, 49_000_000)


def measure(name, size):
    raw = PADDED[name](size)
    resource.setrlimit(resource.RLIMIT_DATA, (2**30, 2**30))
    resource.setrlimit(resource.RLIMIT_CPU, (20, 20))
    started = time.process_time()
    mail = parse(raw)
    extract(mail, wording(mail))
    seconds = time.process_time() - started
    lost = "" if PITCH in mail.text else " LOST"
    lost += "" if PITCH in parse(without_attachments(raw)).text else " NOT KEPT"
    print(f"{seconds:7.2f} s {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss >> 10:4} MB{lost}", end="", flush=True)


if __name__ == "__main__":
    print(f"Processor time and peak memory at {SIZES} bytes; load {os.getloadavg()[0]:.1f}")
    for name in sys.argv[1:] or PADDED:
        print(f"{name:26}", end="", flush=True)
        for size in SIZES:
            child = multiprocessing.get_context("fork").Process(target=measure, args=(name, size))
            child.start()
            child.join()
            if child.exitcode:
                print(" FAILED", end="")
                break
        print(flush=True)
