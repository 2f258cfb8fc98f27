"""From labelled mail to a model, with scores from fits that did not see the mail they score."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from classifier.calibration import calibrate
from classifier.examples import Example
from classifier.features import extract
from classifier.figures import Scores
from classifier.mlp_training import MlpRecipe, fit_mlp
from classifier.model import Model
from classifier.parsing import parse

FOLDS = 4

Progress = Callable[[str, int, int], None]  # step, done, total


class Trained(NamedTuple):
    model: Model
    held_out: Scores


def train(examples: Iterable[Example], progress: Progress) -> Trained:
    """`examples` come in order of arrival within each label."""
    rows = [(extract(parse(example.raw)), example.is_spam, example.outgoing) for example in examples]
    features = [row[0] for row in rows]
    is_spam, outgoing = np.array([row[1:] for row in rows]).T
    folds = _folds(is_spam, outgoing)

    margins = np.zeros(len(rows))
    for fold in range(FOLDS):
        progress("Testing on held-out mail", fold, FOLDS + 1)
        seen, unseen = np.flatnonzero(folds != fold), np.flatnonzero(folds == fold)
        mlp = fit_mlp([features[row] for row in seen], is_spam[seen], MlpRecipe())
        margins[unseen] = [mlp.margin(features[row]) for row in unseen]

    progress("Training on all mail", FOLDS, FOLDS + 1)
    ham, spam = margins[~is_spam & ~outgoing], margins[is_spam & ~outgoing]
    calibration, thresholds = calibrate(ham, spam)
    model = Model(fit_mlp(features, is_spam, MlpRecipe()), calibration, thresholds)
    return Trained(model, Scores(list(map(calibration.score, ham)), list(map(calibration.score, spam))))


def _folds(is_spam: NDArray[np.bool_], outgoing: NDArray[np.bool_]) -> NDArray[np.int64]:
    """Stretches of time, so that a campaign's twins do not vouch for each other. -1 is never held out."""
    folds = np.full(len(is_spam), -1)
    for members in (is_spam & ~outgoing, ~is_spam & ~outgoing):
        folds[members] = np.arange(members.sum()) * FOLDS // members.sum()
    return folds
