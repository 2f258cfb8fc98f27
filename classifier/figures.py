"""How well scores tell spam from good mail."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field

import numpy as np

from classifier.thresholds import Outcome, Thresholds


@dataclass(frozen=True)
class Scores:
    """Scores of mail that the scoring model had not trained on."""

    ham: list[float]
    spam: list[float]
    ham_ids: list[int] = field(default_factory=list)  # oldest first, where the messages have ids
    spam_ids: list[int] = field(default_factory=list)

    def by_id(self) -> dict[int, tuple[bool, float]]:
        """Whether each message is spam, and its score."""
        ham = {pk: (False, score) for pk, score in zip(self.ham_ids, self.ham, strict=True)}
        return ham | {pk: (True, score) for pk, score in zip(self.spam_ids, self.spam, strict=True)}

    def figures(self, thresholds: Thresholds) -> dict[str, float]:
        """Counts by label and outcome, such as `ham_junk`, and rates as fractions."""
        ham, spam = np.sort(self.ham), np.sort(self.spam)
        beaten = (ham.searchsorted(spam, "left") + ham.searchsorted(spam, "right")).sum() / 2
        right = (ham <= 0.5).sum() + (spam > 0.5).sum()
        return {
            "ham": len(ham),
            "spam": len(spam),
            **{f"ham_{outcome}": count for outcome, count in tally(self.ham, thresholds).items()},
            **{f"spam_{outcome}": count for outcome, count in tally(self.spam, thresholds).items()},
            "accuracy": float(right / (len(ham) + len(spam))),
            "one_minus_auc": float(1 - beaten / len(ham) / len(spam)),
            "recall_at_no_false_positives": float((spam > ham[-1]).mean()),
        }


def tally(scores: Iterable[float], thresholds: Thresholds) -> dict[str, int]:
    counts = Counter(map(thresholds.outcome, scores))
    return {outcome.value: counts[outcome] for outcome in Outcome}
