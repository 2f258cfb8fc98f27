"""The sockets that spamd listens on."""

import socket
from pathlib import Path

from spamweb.errors import Problem

BACKLOG = 4096


def on_port(host: str, port: int) -> socket.socket:
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.create_server((host, port), family=family, backlog=BACKLOG)
    except OSError as error:
        hint = " Ports below 1024 need privileges: try 7830." if isinstance(error, PermissionError) else ""
        raise Problem(f"spamd cannot listen on {host}, port {port}: {error.strerror}.{hint}") from error
    listener.setblocking(False)
    return listener


def on_path(path: Path) -> socket.socket:
    """Anyone who may enter its folder may connect."""
    listener = socket.socket(socket.AF_UNIX)
    try:
        if path.is_socket() and not _is_answered(path):  # left by an earlier run
            path.unlink()
        listener.bind(str(path))
        path.chmod(0o666)
        listener.listen(BACKLOG)
    except OSError as error:
        raise Problem(f"spamd cannot listen on {path}: {error.strerror or error}.") from error
    listener.setblocking(False)
    return listener


def describe(listener: socket.socket) -> str:
    address = listener.getsockname()
    return address if isinstance(address, str) else f"{address[0]}, port {address[1]}"


def _is_answered(path: Path) -> bool:
    with socket.socket(socket.AF_UNIX) as probe:
        return probe.connect_ex(str(path)) == 0
