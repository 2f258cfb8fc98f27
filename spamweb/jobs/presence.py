"""Tells a worker process that has died on this machine from one that is only slow.

Each holds a lock on a file, which the system frees however the process ends. So after a crash, its jobs need not wait
out their leases.
"""

import uuid
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from django.conf import settings
from filelock import BaseFileLock, FileLock, Timeout

NAME = uuid.uuid4().hex  # of this process


@cache
def announce() -> BaseFileLock:
    lock = FileLock(_folder() / NAME, thread_local=False)
    lock.acquire()
    return lock


def departed() -> Iterator[str]:
    """The names of dead workers, each given once."""
    for path in _folder().iterdir():
        try:
            with FileLock(path, timeout=0):
                yield path.name
                path.unlink(missing_ok=True)
        except Timeout:
            continue


def _folder() -> Path:
    folder: Path = settings.DATA_DIR / "workers"
    folder.mkdir(mode=0o700, exist_ok=True)
    return folder
