"""A process for each core, all on the same sockets, and one that replaces any that dies."""

import asyncio
import gc
import logging
import multiprocessing
import os
import signal
import socket
import time
from collections.abc import Callable, Sequence
from multiprocessing.connection import wait
from multiprocessing.process import BaseProcess

from django.conf import settings
from django.db import connections

from spamweb.jobs.running import STOP_SIGNALS, note_stop_signals
from spamweb.operations import heartbeat
from spamweb.spamd.server import Server

log = logging.getLogger(__name__)
_forking = multiprocessing.get_context("fork")  # so that they share the memory of the loaded code


def start(listeners: Sequence[socket.socket]) -> BaseProcess:
    """Call this before any thread is started. They all end when this process does."""
    connections.close_all()
    gc.freeze()  # or each child's collector would write to every shared page
    supervisor = _fork(_supervise, listeners)
    for listener in listeners:
        listener.close()
    return supervisor


def _fork(target: Callable[[Sequence[socket.socket]], None], listeners: Sequence[socket.socket]) -> BaseProcess:
    """The child unblocks the signals once it has its own handlers. Its parent's would swallow an early one."""
    signal.pthread_sigmask(signal.SIG_BLOCK, STOP_SIGNALS)
    try:
        process = _forking.Process(target=target, args=(listeners,), name="spamd")
        process.start()
    finally:
        signal.pthread_sigmask(signal.SIG_UNBLOCK, STOP_SIGNALS)
    return process


def _supervise(listeners: Sequence[socket.socket]) -> None:
    signals = note_stop_signals()
    signal.pthread_sigmask(signal.SIG_UNBLOCK, STOP_SIGNALS)
    workers: list[BaseProcess] = []
    while not (signals or wait([_parent()], 0)):
        while len(workers) < settings.SPAMD_PROCESSES:
            workers.append(_fork(_work, listeners))
        wait([_parent(), *(worker.sentinel for worker in workers)], 0.1)
        for worker in [worker for worker in workers if not worker.is_alive()]:
            workers.remove(worker)
            if worker.exitcode:
                log.error("A spamd process ended with status %s, and is replaced", worker.exitcode)
            time.sleep(0.2)
    for listener in listeners:
        listener.close()
    for worker in workers:
        worker.terminate()
    for worker in workers:
        worker.join()


def _work(listeners: Sequence[socket.socket]) -> None:
    async def serve() -> None:
        loop, stop = asyncio.get_running_loop(), asyncio.Event()
        for number in STOP_SIGNALS:
            loop.add_signal_handler(number, stop.set)
        signal.pthread_sigmask(signal.SIG_UNBLOCK, STOP_SIGNALS)
        loop.add_reader(_parent(), stop.set)
        beating = heartbeat.start(["spamd"])
        await Server(listeners).run(stop)
        beating.stop()
        os._exit(0)  # a thread may be stuck on a silent database

    asyncio.run(serve())


def _parent() -> int:
    """Becomes readable when the parent ends, however it does."""
    parent = multiprocessing.parent_process()
    assert parent
    return parent.sentinel
