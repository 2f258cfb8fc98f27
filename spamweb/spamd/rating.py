"""A verdict in SpamAssassin's terms: points, and the names of tests."""

import math
from collections.abc import Sequence
from typing import NamedTuple, Self

from classifier.judging import Judgement
from classifier.thresholds import Outcome, Thresholds

QUARANTINE_POINTS, JUNK_POINTS = 3.0, 5.0
# Exim goes by the points alone, so they follow the outcome even where a rule has overruled the score.
_RANGES = {
    Outcome.INBOX: (-10.0, QUARANTINE_POINTS - 0.1),
    Outcome.QUARANTINE: (QUARANTINE_POINTS, JUNK_POINTS - 0.1),
    Outcome.JUNK: (JUNK_POINTS, 20.0),
}


class Rating(NamedTuple):
    outcome: Outcome
    points: float
    cause: str  # what decided, or why nothing did
    reasons: Sequence[str]

    @classmethod
    def of(cls, judgement: Judgement, thresholds: Thresholds) -> Self:
        lowest, highest = _RANGES[judgement.outcome]
        points = round(min(max(_points(judgement.score, thresholds), lowest), highest), 1) + 0.0  # never -0.0
        return cls(judgement.outcome, points, f"BY_{judgement.decided_by.upper()}", judgement.reasons)

    @classmethod
    def passing(cls, cause: str, reason: str) -> Self:
        return cls(Outcome.INBOX, 0.0, cause, [reason])

    @property
    def is_spam(self) -> bool:
        return self.outcome == Outcome.JUNK

    @property
    def tests(self) -> str:
        return f"SPAMWEB_{self.outcome.name},SPAMWEB_{self.cause}"


def _points(score: float, thresholds: Thresholds) -> float:
    """Outside the two thresholds, a point is one unit of log odds."""
    own, quarantine, junk = map(_log_odds, (score, thresholds.quarantine, thresholds.junk))
    if own > junk:
        return JUNK_POINTS + own - junk
    if own > quarantine:
        return QUARANTINE_POINTS + (JUNK_POINTS - QUARANTINE_POINTS) * (own - quarantine) / (junk - quarantine)
    return QUARANTINE_POINTS + own - quarantine


def _log_odds(chance: float) -> float:
    return math.log((chance + 1e-15) / (1 - chance + 1e-15))
