"""A version's figures, as the pages show them."""

from collections.abc import Mapping
from typing import NamedTuple, Self

import numpy as np

from classifier.figures import Scores

ROC_POINTS = 60


class Rates(NamedTuple):
    """Spam is the positive class."""

    accuracy: float
    precision: float | None  # None where nothing was flagged
    recall: float
    f1: float

    @classmethod
    def of(cls, figures: Mapping[str, float], *, held_counts: bool) -> Self:
        caught, wronged = (
            figures[f"{kind}_junk"] + held_counts * figures[f"{kind}_quarantine"] for kind in ("spam", "ham")
        )
        ham, spam = figures["ham"], figures["spam"]
        return cls(
            accuracy=(caught + ham - wronged) / (ham + spam),
            precision=caught / (caught + wronged) if caught + wronged else None,
            recall=caught / spam,
            f1=2 * caught / (caught + wronged + spam),
        )


def roc_curve(scores: Scores) -> list[tuple[float, float]]:
    """The shares of good mail and of spam above a cut-off, most closely spaced where few good messages are."""
    ham, spam = np.sort(scores.ham), np.sort(scores.spam)
    ranks = np.unique(np.geomspace(1, len(ham), ROC_POINTS).round().astype(int))
    points = [
        tuple(round(1 - float(side.searchsorted(cut, "right")) / len(side), 6) for side in (ham, spam))
        for cut in ham[-ranks]
    ]
    return [(false, true) for false, true in dict.fromkeys(points)] + [(1.0, 1.0)]
