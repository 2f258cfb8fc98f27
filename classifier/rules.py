"""Allow and block rules on the sender."""

import re
from collections.abc import Mapping
from enum import StrEnum

from classifier.addresses import normal_domain, sole_address

_DOMAIN = re.compile(r"[a-z0-9_-]+(\.[a-z0-9_-]+)+")


class Action(StrEnum):
    ALLOW = "allow"
    BLOCK = "block"


Rules = Mapping[str, Action]  # by pattern


def pattern(typed: str) -> str:
    """An address or a domain, however it was typed or pasted, in the form in which it is matched."""
    text = typed.strip().removeprefix("mailto:").lstrip("*").lstrip("@.")
    found = sole_address(text) if "@" in text else normal_domain(text)
    if not _DOMAIN.fullmatch(found.rpartition("@")[2]) or re.search(r"[\s*]", found):
        raise ValueError("Enter one address, such as ann@example.org, or one domain, such as example.org.")
    return found


def matching_pattern(rules: Rules, sender: str) -> str | None:
    """The narrowest pattern that covers the sender: the address, then its domain, then the domains above."""
    labels = sender.rpartition("@")[2].split(".")
    candidates = (sender, *(".".join(labels[start:]) for start in range(len(labels))))
    return next((candidate for candidate in candidates if candidate in rules), None)
