"""Reads settings from the environment. A value that will not do is refused, with the variable's name."""

import os
from typing import NamedTuple
from urllib.parse import unquote, urlsplit

from spamweb.errors import Problem


class Url(NamedTuple):
    scheme: str
    host: str
    port: int
    login: str
    password: str
    origin: str  # as a browser writes it


def text(name: str) -> str:
    """Unset and empty mean the same."""
    return os.environ.get(name, "").strip()


def words(name: str) -> list[str]:
    return text(name).lower().replace(",", " ").split()


def count(name: str, default: int) -> int:
    value = text(name) or str(default)
    if not value.isdecimal() or not int(value):
        raise Problem(f"{name} must be a whole number above 0, not {value!r}.")
    return int(value)


def switch(name: str) -> bool:
    value = text(name).lower()
    if value not in ("", "0", "no", "off", "false", "1", "yes", "on", "true"):
        raise Problem(f"{name} must be yes or no, not {value!r}.")
    return value in ("1", "yes", "on", "true")


def url(name: str, default_ports: dict[str, int]) -> Url | None:
    """A server's address, in one of these schemes. The error leaves the value out, since it may hold a password."""
    if not text(name):
        return None
    try:
        parts = urlsplit(text(name))
        if not parts.hostname or parts.path.strip("/") or parts.query or parts.fragment:
            raise ValueError
        usual = default_ports[parts.scheme]
        port = parts.port or usual
    except (ValueError, KeyError):
        forms = " or ".join(f"{scheme}://HOST[:PORT]" for scheme in default_ports)
        raise Problem(f"{name} must look like {forms}, with nothing after it.") from None
    host = f"[{parts.hostname}]" if ":" in parts.hostname else parts.hostname
    origin = f"{parts.scheme}://{host}" + (f":{port}" if port != usual else "")
    return Url(parts.scheme, parts.hostname, port, unquote(parts.username or ""), unquote(parts.password or ""), origin)
