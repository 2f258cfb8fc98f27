"""Runs `classifier.trainer` in a low-priority child process."""

import os
import subprocess
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from multiprocessing import Pipe
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

import classifier
from classifier.examples import Example
from classifier.trainer_protocol import TORCH_ENVIRONMENT, Loss, Ready, Request, Result, Step
from spamweb.errors import Problem
from spamweb.jobs.running import Run


class Child:
    def __init__(self, connection: Connection, run: Run, on_loss: Callable[[float], None]) -> None:
        self._connection, self._run, self._on_loss = connection, run, on_loss

    def ask(self, request: Request) -> Ready:
        self._connection.send(request)
        ready: Ready = self._answer()
        return ready

    def teach(self, batches: Iterable[list[Example]]) -> Result:
        for batch in filter(None, batches):
            self._connection.send(batch)
        self._connection.send([])
        result: Result = self._answer()
        return result

    def _answer(self) -> Any:
        while True:
            while not self._connection.poll(0.25):
                self._run.confirm()
            match self._connection.recv():
                case Step(name, done, total):
                    self._run.progress(name, done, total)
                case Loss(value):
                    self._on_loss(value)
                case answer:
                    return answer


@contextmanager
def child_process(run: Run, on_loss: Callable[[float], None] = lambda loss: None) -> Iterator[Child]:
    ours, theirs = Pipe()
    with theirs:
        process = subprocess.Popen(
            [sys.executable, "-m", "classifier.trainer", str(theirs.fileno())],
            cwd=Path(classifier.__file__).parent.parent,  # -m imports from here, so never the caller's folder
            env=os.environ | TORCH_ENVIRONMENT,
            stdin=subprocess.DEVNULL,
            pass_fds=[theirs.fileno()],
            process_group=0,  # Ctrl-C is for the parent, which ends the child in good order
        )
    try:
        with suppress(OSError):
            os.setpriority(os.PRIO_PROCESS, process.pid, 10)
        yield Child(ours, run, on_loss)
    except (EOFError, ConnectionError) as error:
        cause = "was killed, perhaps for lack of memory" if process.wait() < 0 else "failed. The log has more"
        raise Problem(f"The training process {cause}.") from error
    finally:
        process.kill()
        process.wait()
        ours.close()
