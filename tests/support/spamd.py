"""The two ends of a conversation with spamd."""

import asyncio
import socket
import subprocess
import threading
from contextlib import contextmanager

from tests.support.servers import require


@contextmanager
def running_here():
    """In a thread of the test's own process. Gives the port."""
    from spamweb.spamd import listening
    from spamweb.spamd.server import Server

    with listening.on_port("127.0.0.1", 0) as listener:
        loop, stop = asyncio.new_event_loop(), asyncio.Event()
        thread = threading.Thread(target=loop.run_until_complete, args=(Server([listener]).run(stop),))
        thread.start()
        try:
            yield listener.getsockname()[1]
        finally:
            loop.call_soon_threadsafe(stop.set)
            thread.join()
            loop.close()


def request(command, message, user="ann", version="1.5", **headers):
    headers = {"User": user, "Content_length": len(message)} | headers
    lines = [f"{name.replace('_', '-')}: {value}" for name, value in headers.items() if value is not None]
    return "\r\n".join([f"{command} SPAMC/{version}", *lines, "", ""]).encode() + message


def say(port, data, *, hang_up=True):
    with socket.create_connection(("127.0.0.1", port), 20) as connection:
        connection.sendall(data)
        if hang_up:
            connection.shutdown(socket.SHUT_WR)
        return rest_of(connection)


def rest_of(connection):
    with connection.makefile("rb") as reply:
        return reply.read()


def symbols(port, message, user="ann"):
    """The verdict and its cause."""
    return say(port, request("SYMBOLS", message, user)).rpartition(b"\n")[2].decode().replace("SPAMWEB_", "")


def spamc(port, message, *options, user="ann"):
    place = ["-d", "127.0.0.1", "-p", port] if isinstance(port, int) else ["-U", port]
    command = [require("spamc", "spamc"), "-F", "/dev/null", *map(str, place), "-u", user, *options]
    return subprocess.run(command, input=message, capture_output=True)
