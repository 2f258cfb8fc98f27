"""What the receiving server says about a message's From address (RFC 8601)."""

import re
from typing import NamedTuple

from classifier.parsing import Mail

# Comments and quoted strings can hold the sender's own words, such as "; dmarc=pass".
_ESCAPED = re.compile(r"\\.")
_COMMENT_OR_QUOTE = re.compile(r'\([^()]*\)|"[^"]*"')
_PLAIN = re.compile(r'"([\w.@+-]*)"')
_PAIR = re.compile(r"([\w.-]+) ?= ?(\S+)")
_PROVEN_DOMAIN = {"dmarc": ("header.from",), "dkim": ("header.d", "header.i"), "spf": ("smtp.mailfrom",)}


class Authentication(NamedTuple):
    server: str  # how the reporter names itself; Microsoft gives no name
    passed: bool  # SPF, DKIM or DMARC passed for the domain in From


def authentication(mail: Mail) -> Authentication | None:
    """None where nothing is reported. Receivers prepend, so only the topmost block counts."""
    block: list[list[str]] = []
    for name, value in mail.headers:
        if name == "authentication-results":
            block.append(_clauses(value))
        elif block and name in ("received", "from"):
            break
    if not block:
        return None
    server = _server(block[0])
    results = [_PAIR.findall(clause) for clauses in block if _server(clauses) == server for clause in clauses]
    domain = mail.sender.rpartition("@")[2]
    outcomes = {pairs[0] for pairs in results if pairs}
    passed = ("dmarc", "fail") not in outcomes and any(_proves(pairs, domain) for pairs in results if pairs)
    return Authentication(server, bool(domain) and passed)


def _clauses(value: str) -> list[str]:
    value = _ESCAPED.sub("", value.lower())
    for _ in range(3):  # comments nest
        value = _COMMENT_OR_QUOTE.sub(lambda match: plain[1] if (plain := _PLAIN.fullmatch(match[0])) else "", value)
    return value.split(";")


def _server(clauses: list[str]) -> str:
    return "" if "=" in clauses[0] else clauses[0].strip()


def _proves(pairs: list[tuple[str, str]], domain: str) -> bool:
    (method, result), properties = pairs[0], dict(pairs[1:])
    named = [properties[key].rpartition("@")[2] for key in _PROVEN_DOMAIN.get(method, ()) if key in properties]
    if result != "pass":
        return False
    if method == "dmarc":
        return not named or named[0] == domain
    # One is the other or lies below it. Siblings need the public suffix list, and are left to DMARC.
    return (
        bool(named) and "." in named[0] and (f".{domain}".endswith(f".{named[0]}") or named[0].endswith(f".{domain}"))
    )
