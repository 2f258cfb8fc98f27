"""Turns held-out margins into a blend, a scale and a pair of thresholds.

A few percent of folder labels are wrong, so the top-scoring "good" mail is often spam. Nothing here may hang on it.
"""

from collections.abc import Sequence

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from classifier.optimising import array, balanced, minimise, tensor
from classifier.scale import Scale
from classifier.thresholds import Thresholds

Margins = NDArray[np.float64]

TOLERATED_FALSE_POSITIVES = 0.001
_BLEND_SPREAD = 0.12  # how far a user's blend is expected to lie from the usual one


def fit_blend(first: Margins, others: Margins, usual: Sequence[float], is_spam: NDArray[np.bool_]) -> Margins:
    """The weight of each column of `others` beside the first stage. One that does not suit this mail gets little.

    Held-out mail seldom has enough errors to fit a weight by, so the bulk of each class sets where the fit starts.
    """
    # Beyond the cap it is headers that separate, and BERT is needed for the day when they change.
    yardstick = np.clip(_separation(first, is_spam), 0.1, 2.2)
    clarity = [_separation(column, is_spam) / yardstick for column in others.T]
    suits = np.interp(clarity, (0.55, 0.85), (0.1, 1))  # an English encoder is near 1 on English, and 0.6 on a cipher
    return _fit(first, others, (suits * usual).tolist(), is_spam)[2]


def fit_scale(margins: Margins, is_spam: NDArray[np.bool_]) -> Scale:
    slope, intercept, _ = _fit(margins, np.zeros((len(margins), 0)), [], is_spam)
    bare = Scale(slope, intercept, Thresholds(0.5, 0.5))
    hold, junk = (bare.score(cut) for cut in _cut_offs(np.sort(margins[~is_spam]), np.sort(margins[is_spam])))
    junk = float(np.ceil(max(junk, 0.6) * 1e4) / 1e4)  # a model that is guessing junks nothing
    return Scale(slope, intercept, Thresholds(min(round(max(hold, 0.001), 3), junk), junk))


def suspects(margins: Margins, is_spam: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """Mail that scores well inside the other class, when the classes are told apart at all."""
    ham, spam = margins[~is_spam], margins[is_spam]
    if np.quantile(ham, 0.9) >= np.quantile(spam, 0.25):
        return np.zeros(len(margins), bool)
    return np.where(is_spam, margins < np.quantile(ham, 0.85), margins > np.quantile(spam, 0.15))


def _separation(margins: Margins, is_spam: NDArray[np.bool_]) -> float:
    """The gap between the classes, over how far they spread towards each other."""
    ham, high_ham = np.quantile(margins[~is_spam], [0.5, 0.85])
    low_spam, spam = np.quantile(margins[is_spam], [0.15, 0.5])
    return float((spam - ham) / max(high_ham - ham + spam - low_spam, 1e-6))


def _fit(
    first: Margins, others: Margins, usual: Sequence[float], is_spam: NDArray[np.bool_]
) -> tuple[float, float, Margins]:
    """Logistic regression that allows for a share of wrong labels."""
    start = first + others @ np.array(usual)
    low, high = np.median(start[~is_spam]), np.median(start[is_spam])
    middle, half = (low + high) / 2, max((high - low) / 2, start.std() / 4, 1e-6)
    x, rest, signs = tensor(first), tensor(others), tensor(np.where(is_spam, 1, -1))
    # Balancing must not make a handful of examples count as thousands.
    costs = tensor(balanced(is_spam, np.ones(len(first))) * 2 * min(is_spam.mean(), 1 - is_spam.mean()))

    def weights(shift: Tensor) -> Tensor:
        return (tensor(np.array(usual)) + _BLEND_SPREAD * shift).clamp(min=0)

    def loss(line: Tensor, shift: Tensor) -> Tensor:
        """`line` holds the log of the slope, the intercept and the logit of the noise."""
        slope, noise = line[0].clamp(max=4).exp(), 0.1 * line[2].sigmoid() + 1e-4
        right = (signs * (slope * (x + rest @ weights(shift) - middle) / half + line[1])).sigmoid()
        priors = shift.square().sum() / 2 + (slope / 5).square() / 2 + line[1].square() / 8 + (line[2] + 4).square() / 8
        return torch.sub(priors, costs @ (noise + (1 - 2 * noise) * right).log())

    line, shift = minimise(loss, [torch.tensor([1.5, 0.0, -5.0]), torch.zeros(len(usual))], steps=60)
    slope = float(line[0].exp()) / half
    return float(slope), float(line[1].item() - slope * middle), array(weights(shift)).astype(np.float64)


def _cut_offs(ham: Margins, spam: Margins) -> tuple[float, float]:
    """Placed by the bulk of each class, which wrong labels do not move. Both arrays are sorted."""
    typical_ham, high_ham, higher_ham = np.quantile(ham, [0.5, 0.9, 0.94])
    typical_spam = np.median(spam)
    gap = typical_spam - typical_ham
    caution = 1.7 / np.sqrt(min(len(ham), len(spam)))  # the fewer examples, the more the next may differ
    junk = max(typical_ham + (0.67 + caution) * gap, typical_ham + 2.2 * (high_ham - typical_ham))

    # Raise it while more good mail lies above it than wrong labels, which score as spam does, would explain.
    mislabelled = min(2 * (ham > typical_spam).sum(), 0.05 * len(ham))
    for candidate in (junk, *ham[ham > junk]):
        explained = mislabelled * (spam > candidate).mean()
        if (ham > candidate).sum() <= explained + 2 * np.sqrt(explained) + TOLERATED_FALSE_POSITIVES * len(ham):
            break
    return max(typical_ham + 0.5 * gap, higher_ham), candidate
