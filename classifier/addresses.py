"""Mail addresses in the one form in which they are compared."""

import re
from email.utils import getaddresses

import idna

# Nearly every From header, for which the full parser would give the same, slowly.
_PLAIN = re.compile(r"([\w.+=-]+@[\w.-]+)|(?:[\w .'-]*|\"[\w .,'-]*\" ?)<([\w.+=-]+@[\w.-]+)>", re.ASCII)


def addresses(header: str) -> list[str]:
    try:
        parts = [address.rpartition("@") for _, address in getaddresses([header]) if "@" in address]
    except RecursionError:  # comments nested a thousand deep
        return []
    return [f"{local.lower()}@{normal_domain(domain)}" for local, _, domain in parts]


def sole_address(header: str) -> str:
    """The address in a header, or "" unless there is exactly one: a second could pass for the sender."""
    if plain := _PLAIN.fullmatch(header):
        return (plain[1] or plain[2]).rstrip(".").lower()
    found = addresses(header)
    return found[0] if len(found) == 1 else ""


def normal_domain(domain: str) -> str:
    """Lower case, with an international name in its xn-- form."""
    domain = domain.strip().rstrip(".").lower()
    if domain.isascii():
        return domain
    try:
        return idna.encode(domain, uts46=True).decode()  # the standard library's older rules would make "ss" of "ß"
    except UnicodeError:
        return domain
