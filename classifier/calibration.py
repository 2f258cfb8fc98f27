"""Turns held-out margins into a scale and a pair of thresholds."""

import numpy as np
from numpy.typing import NDArray
from sklearn.linear_model import LogisticRegression

from classifier.model import Calibration
from classifier.thresholds import Thresholds

Margins = NDArray[np.float64]


def calibrate(ham: Margins, spam: Margins) -> tuple[Calibration, Thresholds]:
    # A few folder labels are wrong. Mail that scores like the other class's typical member is taken for that.
    if np.quantile(ham, 0.9) < np.quantile(spam, 0.25):
        ham, spam = ham[ham < np.median(spam)], spam[spam > np.median(ham)]
    margins = np.concatenate([ham, spam])[:, None]
    fit = LogisticRegression(C=3, class_weight="balanced").fit(margins, [0] * len(ham) + [1] * len(spam))
    calibration = Calibration(max(float(fit.coef_[0, 0]), 0.0), float(fit.intercept_[0]))

    # The fewer good messages there are, the further the next one may lie beyond them all.
    junk = calibration.score(np.quantile(ham, 0.999) + 10 * ham.std() / np.sqrt(len(ham)))
    junk = float(np.clip(junk, 0.9, 0.999))
    quarantine = float(np.clip(calibration.score(np.quantile(ham, 0.985)), 0.1, 0.5))
    return calibration, Thresholds(round(quarantine, 3), round(junk, 3))
