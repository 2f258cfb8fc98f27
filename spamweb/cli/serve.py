"""The long-lived commands. `serve` plays every role at once; `web`, `watch`, `worker` and `spamd` each play one."""

import os
import resource
import socket
import sys
import threading
import time
from argparse import Namespace
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from multiprocessing.process import BaseProcess

from spamweb.errors import Problem
from spamweb.jobs import dispatch, running
from spamweb.mailboxes import sessions, site_server, watching
from spamweb.operations import heartbeat
from spamweb.spamd import listening


def serve(arguments: Namespace) -> None:
    listeners = [] if arguments.spamd_port is None else [listening.on_port("127.0.0.1", arguments.spamd_port)]
    listeners += [listening.on_path(arguments.spamd_socket)] if arguments.spamd_socket else []
    with _service() as service:
        service.spamd(listeners)
        service.web(arguments.host, arguments.port)
        service.work(dispatch.SLOTS)
        service.watch()


def web(arguments: Namespace) -> None:
    with _service() as service:
        service.web(arguments.host, arguments.port)


def watch(arguments: Namespace) -> None:
    with _service() as service:
        service.watch()
        service.news.append("Watching the mailboxes.")


def work(arguments: Namespace) -> None:
    chosen, others = dict(map(_queue, arguments.queues)) or dispatch.SLOTS, dict(map(_queue, arguments.others))
    slots = {name: count for name, count in chosen.items() if name not in others}
    if not slots:
        raise Problem("That leaves no queue to work on.")
    with _service() as service:
        service.work(slots)
        service.news.append(f"Working on {', '.join(slots)}.")


def spamd(arguments: Namespace) -> None:
    path = arguments.socket
    listener = listening.on_path(path) if path else listening.on_port(arguments.host, arguments.port)
    with _service() as service:
        service.spamd([listener])


class _Service:
    def __init__(self) -> None:
        self.roles: list[str] = []
        self.parts: list[threading.Thread | BaseProcess] = []
        self.news: list[str] = []
        self.signals = running.note_stop_signals()

    def spamd(self, listeners: Sequence[socket.socket]) -> None:
        """It forks, so it comes before the rest."""
        if listeners:
            from spamweb.spamd import processes

            self.news += [f"spamd is listening on {listening.describe(listener)}." for listener in listeners]
            self.parts.append(processes.start(listeners))

    def web(self, host: str, port: int) -> None:
        from spamweb.cli import web_server

        thread, news = web_server.start(host, port)
        self.roles.append("web")
        self.parts.append(thread)
        self.news += news

    def work(self, slots: Mapping[str, int]) -> None:
        from spamweb.jobs import worker

        self.parts += worker.start(slots)
        self.roles += slots

    def watch(self) -> None:
        site_server.follow_settings()
        self.parts.append(watching.start())
        self.roles.append("watcher")

    def run(self) -> str:
        """Until a signal comes or a part fails. Returns the name of that part."""
        beating = heartbeat.start(self.roles) if self.roles else None
        print(*self.news, "Ctrl-C stops it.", sep="\n", flush=True)
        failed = ""
        while not (failed or self.signals):
            time.sleep(0.2)
            sessions.close_unused()
            failed = next((part.name for part in self.parts if not (part.is_alive() or self.signals)), "")
        running.stop()
        if beating:
            beating.stop()
        return failed

    def end_processes(self) -> None:
        for part in self.parts:
            if isinstance(part, BaseProcess):
                part.terminate()
                part.join()


@contextmanager
def _service() -> Iterator[_Service]:
    """Runs what the block has started, and never returns."""
    _allow_many_sockets()
    service = _Service()
    try:
        yield service
        failed = service.run()
    finally:
        service.end_processes()
    if failed:
        print(f"spamweb: its part '{failed}' has stopped, so the rest does too.", file=sys.stderr, flush=True)
    os._exit(bool(failed))  # a thread may be stuck on a silent mail server, and all work is safe to cut short


def _queue(text: str) -> tuple[str, int]:
    name, equals, count = text.partition("=")
    if name not in dispatch.SLOTS or (equals and not (count.isdecimal() and int(count))):
        raise Problem(f"{text!r} is not a queue, or a queue with a count. The queues are {', '.join(dispatch.SLOTS)}.")
    return name, int(count or dispatch.SLOTS[name])


def _allow_many_sockets() -> None:
    """Each mailbox takes two, and the usual limit is 1,024 or less."""
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    with suppress(ValueError, OSError):
        wanted = 10_000 if hard == resource.RLIM_INFINITY else min(hard, 10_000)
        resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, wanted), hard))
