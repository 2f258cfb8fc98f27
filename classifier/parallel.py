"""Spreads work over the processor's cores."""

import gc
import multiprocessing
import os
import signal
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from itertools import chain, islice
from typing import Any, TypeVar

Batch = TypeVar("Batch")
Result = TypeVar("Result")

# A fork starts at once, with the model loaded. It is only safe on Linux, and in a process with one thread.
WORKERS = min(os.cpu_count() or 1, 8) if sys.platform == "linux" else 1

_work: Callable[[Any], Any]


def in_parallel(work: Callable[[Batch], Result], batches: Iterable[Batch]) -> Iterator[Result]:
    """In order, and never more than a few batches ahead."""
    batches = iter(batches)
    first = list(islice(batches, 2))
    if WORKERS == 1 or len(first) < 2:
        yield from map(work, chain(first, batches))
        return
    gc.freeze()  # or each worker's collector would go through all that it has inherited
    pool = ProcessPoolExecutor(WORKERS, multiprocessing.get_context("fork"), _start, (work,))
    try:
        running: deque[Future[Result]] = deque()
        for batch in chain(first, batches):
            running.append(pool.submit(_run, batch))
            if len(running) > 2 * WORKERS:
                yield running.popleft().result()
        yield from (future.result() for future in running)
    finally:
        pool.shutdown(cancel_futures=True)


def _start(work: Callable[[Any], Any]) -> None:
    global _work
    _work = work
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the parent
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _run(batch: Any) -> Any:
    return _work(batch)


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
