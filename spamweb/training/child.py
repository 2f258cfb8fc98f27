"""Runs `classifier.trainer` in a low-priority child process."""

import os
import subprocess
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from multiprocessing import Pipe
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

import classifier
from classifier.examples import Example
from classifier.figures import Scores
from spamweb.errors import Problem
from spamweb.jobs.running import Run


def train_in_child(batches: Iterable[list[Example]], run: Run) -> tuple[bytes, Scores]:
    """The model's bytes and its held-out scores."""
    with _child() as child:
        _receive(child, run)  # once it is ready, no send blocks for long
        for batch in filter(None, batches):
            child.send(batch)
        child.send([])
        while True:
            kind, *content = _receive(child, run)
            if kind == "trained":
                weights, scores = content
                return weights, scores
            run.progress(*content)


def _receive(child: Connection, run: Run) -> Any:
    while not child.poll(0.25):
        run.confirm()
    return child.recv()


@contextmanager
def _child() -> Iterator[Connection]:
    ours, theirs = Pipe()
    with theirs:
        process = subprocess.Popen(
            [sys.executable, "-m", "classifier.trainer", str(theirs.fileno())],
            cwd=Path(classifier.__file__).parent.parent,  # -m imports from here, so never the caller's folder
            stdin=subprocess.DEVNULL,
            pass_fds=[theirs.fileno()],
            process_group=0,  # Ctrl-C is for the parent, which ends the child in good order
        )
    try:
        with suppress(OSError):
            os.setpriority(os.PRIO_PROCESS, process.pid, 10)
        yield ours
    except (EOFError, ConnectionError) as error:
        cause = "was killed, perhaps for lack of memory" if process.wait() < 0 else "failed. The log has more"
        raise Problem(f"The training process {cause}.") from error
    finally:
        process.kill()
        process.wait()
        ours.close()
