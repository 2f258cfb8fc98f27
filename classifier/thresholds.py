"""Two cut-offs, three outcomes."""

from dataclasses import dataclass
from enum import StrEnum


class Outcome(StrEnum):
    INBOX = "inbox"
    QUARANTINE = "quarantine"
    JUNK = "junk"


@dataclass(frozen=True)
class Thresholds:
    quarantine: float
    junk: float

    def outcome(self, score: float) -> Outcome:
        if score > self.junk:
            return Outcome.JUNK
        return Outcome.QUARANTINE if score > self.quarantine else Outcome.INBOX
