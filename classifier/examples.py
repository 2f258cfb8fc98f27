"""Labelled mail, and how much of it a model needs."""

from typing import NamedTuple

MIN_PER_CLASS = 20
MAX_PER_CLASS = 10_000  # the newest; older mail adds memory but little accuracy


class Example(NamedTuple):
    raw: bytes
    is_spam: bool
    outgoing: bool = False  # sent mail teaches, but is unlike what the filter meets, so it is never held out
    decided: bool = False  # the user released or reported it, so its label is not in doubt
    id: int = 0
    # What earlier trainings worked out:
    sketched: bool = False
    embedding: bytes = b""
    tuned_margin: float | None = None


class Counts(NamedTuple):
    ham: int
    spam: int
    sent: int = 0

    @property
    def missing(self) -> str:
        """What a first model still needs, in words; "" if nothing."""
        lacks = [
            f"{MIN_PER_CLASS - have} more {kind} message{'s' * (MIN_PER_CLASS - have > 1)}"
            for kind, have in (("good", self.ham), ("spam", self.spam))
            if have < MIN_PER_CLASS
        ]
        return f"Training needs {' and '.join(lacks)} (at least {MIN_PER_CLASS} of each)." if lacks else ""
