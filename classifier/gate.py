"""Whether a candidate model is clearly worse than the live one."""

import math
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from classifier.thresholds import Outcome

# What each mistake costs a user, by (is spam, outcome).
COSTS = {
    (False, Outcome.JUNK): 8,
    (False, Outcome.QUARANTINE): 2,
    (True, Outcome.INBOX): 2,
    (True, Outcome.QUARANTINE): 0.5,
}
CLEARLY = 3  # standard errors
TRIFLE = 0.06  # of cost per message: on much mail, even a harmless difference is beyond chance


class Trial(NamedTuple):
    """One message, judged by two models that had not trained on it."""

    is_spam: bool
    live: Outcome
    candidate: Outcome


def objection(trials: Sequence[Trial]) -> str:
    """The case against the candidate, in words, or "" if there is none."""
    extra = [
        COSTS.get((trial.is_spam, trial.candidate), 0) - COSTS.get((trial.is_spam, trial.live), 0) for trial in trials
    ]
    if sum(extra) <= max(CLEARLY * math.hypot(*extra), TRIFLE * len(trials)):
        return ""
    return (
        f"On {len(trials)} recent messages it {_record([(trial.is_spam, trial.candidate) for trial in trials])}, "
        f"where the live version {_record([(trial.is_spam, trial.live) for trial in trials])}."
    )


def _record(results: list[tuple[bool, Outcome]]) -> str:
    counts = Counter(results)
    held = counts[False, Outcome.QUARANTINE] + counts[True, Outcome.QUARANTINE]
    return f"junked {counts[False, Outcome.JUNK]} good, let {counts[True, Outcome.INBOX]} spam through and held {held}"
