"""A user's rules: what each matches, and which comes first."""

import re
from collections.abc import Callable, Iterable
from enum import StrEnum
from functools import lru_cache
from typing import NamedTuple

import re2

from classifier.addresses import normal_domain, sole_address
from classifier.parsing import Mail

MAX_PATTERN_CHARS = 320

_DOMAIN = re.compile(r"[a-z0-9_-]+(\.[a-z0-9_-]+)*\.[a-z][a-z0-9-]+")
_HEADER_NAME = re.compile(r"[!-9;-~]+")
_INVISIBLE = re.compile("[\u00ad\u200b-\u200f\u202a-\u202e\u2060-\u2069\ufeff]")
_IN_BRACKETS = re.compile(r"<(?:mailto:)?([^<>?]+)[^<>]*>", re.IGNORECASE)
_LINK = re.compile(r"^mailto:([^?]*).*|^https?://(?:www\.)?([^/:?#]*).*", re.IGNORECASE)


class Action(StrEnum):
    ALLOW = "allow"
    BLOCK = "block"
    HOLD = "hold"


class Kind(StrEnum):
    """From the narrowest to the broadest."""

    ADDRESS = "address"
    LIST = "list"
    DOMAIN = "domain"
    HEADER = "header"
    SUBJECT = "subject"
    PATTERN = "pattern"


_SCOPES = {
    Kind.ADDRESS: "from {}",
    Kind.LIST: "to the list {}",
    Kind.DOMAIN: "from {}",
    Kind.HEADER: "with the header “{}”",
    Kind.SUBJECT: "with “{}” in its subject",
    Kind.PATTERN: "that matches “{}”",
}


class Rule(NamedTuple):
    action: Action
    kind: Kind
    pattern: str
    id: int = 0

    @classmethod
    def typed(cls, action: str, kind: str | None, text: str) -> "Rule":
        """However it was typed or pasted, in the form in which it is matched. Raises ValueError with the reason.

        Without a kind, it is an address or a domain.
        """
        text = _INVISIBLE.sub("", text).strip()
        if re.search(r"[\0\r\n\ud800-\udfff]", text):
            raise ValueError("A rule is one line of plain text.")
        if kind in (None, Kind.ADDRESS, Kind.DOMAIN):
            pattern = _sender(text)
            pattern = pattern.rpartition("@")[2] if kind == Kind.DOMAIN else pattern
            kind = Kind.ADDRESS if "@" in pattern else Kind.DOMAIN
        else:
            pattern = _TIDY[Kind(kind)](text)
        if not 0 < len(pattern) <= MAX_PATTERN_CHARS:
            raise ValueError(f"Enter what to match, in at most {MAX_PATTERN_CHARS} characters.")
        return cls(Action(action), Kind(kind), pattern)

    @property
    def names_a_sender(self) -> bool:
        return self.kind in (Kind.ADDRESS, Kind.DOMAIN)

    @property
    def breadth(self) -> tuple[int, int]:
        return list(Kind).index(self.kind), -self.pattern.count(".") if self.kind == Kind.DOMAIN else 0

    def __str__(self) -> str:
        return f"{self.action} mail {_SCOPES[self.kind].format(self.pattern)}"


class Rules:
    """In order: the first that matches decides. Senders are looked up, so their number costs nothing."""

    def __init__(self, rules: Iterable[Rule] = ()) -> None:
        self._rules = list(rules)
        self._named: dict[tuple[Kind, str], int] = {}
        self._searched: list[int] = []
        for position, rule in enumerate(self._rules):
            if rule.names_a_sender or rule.kind == Kind.LIST:
                self._named.setdefault((rule.kind, rule.pattern), position)
            else:
                self._searched.append(position)

    def first(self, mail: Mail) -> Rule | None:
        if not self._rules:
            return None
        found = min((self._named[name] for name in _names(mail) if name in self._named), default=len(self._rules))
        earlier = (position for position in self._searched if position < found)
        found = next((position for position in earlier if _is_in(self._rules[position], mail)), found)
        return self._rules[found] if found < len(self._rules) else None


def _names(mail: Mail) -> list[tuple[Kind, str]]:
    labels = mail.sender.rpartition("@")[2].split(".")[-128:]
    lists = [_list_name(value) for name in ("list-id", "list-post") if (value := mail.header(name))]
    return [
        (Kind.ADDRESS, mail.sender),
        *((Kind.DOMAIN, ".".join(labels[start:])) for start in range(len(labels))),
        *((Kind.LIST, name) for name in lists),
    ]


def _is_in(rule: Rule, mail: Mail) -> bool:
    if rule.kind == Kind.SUBJECT:
        return _folded(rule.pattern) in _folded(mail.subject)
    if rule.kind == Kind.HEADER:
        wanted, _, part = rule.pattern.partition(":")
        return any(name == wanted and _folded(part) in _folded(value) for name, value in mail.headers)
    search = _compiled(rule.pattern).search
    return any(search(text.encode(errors="replace")) for text in (mail.sender, mail.subject, mail.text))


def _folded(text: str) -> str:
    return " ".join(_INVISIBLE.sub("", text).casefold().split())


def _sender(typed: str) -> str:
    text = _LINK.sub(r"\1\2", typed.strip(",; \t"))
    if len(bracketed := _IN_BRACKETS.findall(text)) == 1:  # an unquoted "Lee, Ann" would read as two people
        text = bracketed[0]
    text = re.sub(r"\s*@\s*", "@", text.strip("\"'“”‘’ ")).lstrip("*").lstrip("@.").rstrip(".")  # noqa: RUF001
    found = sole_address(text) if "@" in text else normal_domain(text)
    if not _DOMAIN.fullmatch(found.rpartition("@")[2]) or re.search(r"[\s*]", found):
        raise ValueError("Enter one address, such as ann@example.org, or one domain, such as example.org.")
    return found


def _list_name(text: str) -> str:
    """A list's id is most often its address with a dot for the @, so the two are made one."""
    name = bracketed[-1] if (bracketed := _IN_BRACKETS.findall(text)) else text.lower().removeprefix("list-id:")
    return normal_domain(name.replace("@", ".")[:MAX_PATTERN_CHARS])


def _mailing_list(typed: str) -> str:
    if not re.fullmatch(r"[^\s,;<>]+", name := _list_name(typed)):
        raise ValueError("Enter the list's address or its List-Id, such as choir@lists.example.org.")
    return name


def _header(typed: str) -> str:
    name, _, part = (side.strip() for side in typed.partition(":"))
    if not _HEADER_NAME.fullmatch(name):
        raise ValueError("Enter a header's name, a colon and the text to look for, such as X-Mailer: BulkSend.")
    return f"{name.lower()}: {_folded(part)}" if part else name.lower()


def _expression(typed: str) -> str:
    try:
        matches_anything = _compiled(typed).search(b"") and _compiled(typed).search(b"x")
    except re2.error as error:
        raise ValueError(f"That is no pattern in RE2 syntax: {error.args[0].decode(errors='replace')}") from error
    if matches_anything:
        raise ValueError("That pattern matches every message.")
    return typed


@lru_cache(maxsize=512)
def _compiled(pattern: str) -> re2._Regexp:
    options = re2.Options()
    options.case_sensitive, options.log_errors, options.max_mem = False, False, 2**20
    return re2.compile(pattern.encode(), options)


_TIDY: dict[Kind, Callable[[str], str]] = {
    Kind.LIST: _mailing_list,
    Kind.HEADER: _header,
    Kind.SUBJECT: lambda typed: " ".join(typed.lower().split()),
    Kind.PATTERN: _expression,
}
