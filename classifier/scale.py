"""From a margin to a score that means the same from one model version to the next."""

from dataclasses import dataclass

import numpy as np

from classifier.thresholds import Thresholds


@dataclass(frozen=True)
class Scale:
    slope: float
    intercept: float
    thresholds: Thresholds  # suggested; a user's own take their place

    def logit(self, margin: float) -> float:
        return self.slope * margin + self.intercept

    def score(self, margin: float) -> float:
        """The chance of spam, were spam and good mail equally common."""
        return float(np.exp(-np.logaddexp(0, -self.logit(margin))))
