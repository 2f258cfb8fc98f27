"""From lessons to a model, with scores from fits that did not see the mail they score."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, fields, replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from classifier.bert.encoder import Encoder
from classifier.bert.head_training import fit_head
from classifier.bert.heads import Head, Tuned
from classifier.calibration import Margins, fit_blend, fit_scale, suspects
from classifier.figures import Scores
from classifier.lessons import THREADS, Lesson, labels, time_folds
from classifier.mlp import Mlp
from classifier.mlp_training import MlpRecipe, fit_mlp
from classifier.model import BertStage, Blend, Model, undiluted
from classifier.progress import Progress
from classifier.scale import Scale

FOLDS, HURRIED_FOLDS = 4, 2
DECISION_WEIGHT = 2
NOISY_SHARE = 0.004  # with more suspect labels than this, they are wrong labels rather than hard mail
USUAL_BLEND = [0.6]
USUAL_TUNED_BLEND = [0.5, 0.2]


class Trained(NamedTuple):
    model: Model
    held_out: Scores
    mlp_alone: Scores
    doubted: list[int]  # ids of messages whose labels look wrong


@dataclass
class _HeldOut:
    """For each lesson, what the stages that had not seen it said."""

    mlp: Margins
    dilution: Margins
    novelty: Margins
    head: Margins


def train(
    lessons: list[Lesson],
    progress: Progress,
    encoder: Encoder | None = None,
    tuned: Tuned | None = None,
    *,
    hurry: bool = False,
) -> Trained:
    """`lessons` come in order of arrival within each label. With `hurry`, the held-out scores are rougher."""
    folds = time_folds(lessons, HURRIED_FOLDS if hurry else FOLDS)
    received = [lesson for lesson in lessons if not lesson.outgoing]
    is_spam = labels(received)
    mlp, head, held = _fit_and_test(lessons, folds, set(), encoder is not None, progress)
    doubtful = suspects(held.mlp + USUAL_BLEND[0] * held.head, is_spam)
    doubted = [lesson for lesson, doubt in zip(received, doubtful, strict=True) if doubt and not lesson.decided]
    if len(doubted) > max(NOISY_SHARE * len(received), 2):
        mlp, head, held = _fit_and_test(lessons, folds, set(map(id, doubted)), encoder is not None, progress)

    usual_dilution = float(np.clip(0.2 * (np.median(held.mlp[is_spam]) - np.median(held.mlp[~is_spam])), 0.25, 0.5))
    held.mlp = np.array([undiluted(*pair, usual_dilution) for pair in zip(held.mlp, held.dilution, strict=True)])
    model = Model(mlp, fit_scale(held.mlp, is_spam), usual_dilution)
    scores = mlp_alone = _scores(received, held.mlp, model.scale)
    if encoder and head:
        columns = [held.head, np.array([lesson.tuned_margin for lesson in received])] if tuned else [held.head]
        answers = np.column_stack(columns)
        blend, margins = _blend(encoder, model.scale, held, answers, is_spam)
        scale = fit_scale(margins, is_spam)
        model = replace(model, bert=BertStage(blend, scale, head, tuned), encoder=encoder)
        scores = _scores(received, margins, scale)
    return Trained(model, scores, mlp_alone, [lesson.id for lesson in doubted])


def _fit_and_test(
    lessons: list[Lesson], folds: NDArray[np.int64], left_out: set[int], with_head: bool, progress: Progress
) -> tuple[Mlp, Head | None, _HeldOut]:
    fits = int(folds.max()) + 2
    held = np.zeros((len(fields(_HeldOut)), len(lessons)))

    def fit(fold: int) -> tuple[Mlp, Head | None]:
        """The last fold holds nothing out."""
        seen = [
            lesson for lesson, its in zip(lessons, folds, strict=True) if its != fold and id(lesson) not in left_out
        ]
        unseen = [lessons[row] for row in np.flatnonzero(folds == fold)]
        weights = np.array([DECISION_WEIGHT if lesson.decided else 1.0 for lesson in seen])
        mlp = fit_mlp(seen, weights, MlpRecipe())
        if unseen:
            held[:-1, folds == fold] = np.transpose([mlp.read(lesson.features) for lesson in unseen])
        if not with_head:
            return mlp, None
        head = fit_head(np.array([lesson.embedding for lesson in seen]), labels(seen), weights)
        if unseen:
            held[-1, folds == fold] = head.margins(np.array([lesson.embedding for lesson in unseen]))
        return mlp, head

    step = "Training again, without labels that look wrong" if left_out else "Training, and testing on held-out mail"
    progress(step, 0, fits)
    with ThreadPoolExecutor(min(THREADS, 2)) as pool:  # each holds a copy of the features
        final, *tests = (pool.submit(fit, fold) for fold in reversed(range(fits)))
        for done, test in enumerate(tests, 1):
            test.result()
            progress(step, done, fits)
    return *final.result(), _HeldOut(*held[:, folds >= 0])


def _blend(
    encoder: Encoder, scale: Scale, held: _HeldOut, answers: Margins, is_spam: NDArray[np.bool_]
) -> tuple[Blend, Margins]:
    """The blend, and the held-out margins as production would give them."""
    weights = fit_blend(held.mlp, answers, USUAL_BLEND if answers.shape[1] == 1 else USUAL_TUNED_BLEND, is_spam)
    pulls = answers @ weights
    stand_in = np.linalg.lstsq(np.column_stack([held.mlp, np.ones(len(pulls))]), pulls)[0]
    blend = Blend(encoder.fingerprint, float(np.quantile(held.novelty, 0.95)), weights.tolist(), stand_in.tolist())
    margins = [
        margin + (pull if blend.asks(scale.logit(margin), novelty) else blend.unasked(margin))
        for margin, novelty, pull in zip(held.mlp, held.novelty, pulls, strict=True)
    ]
    return blend, np.array(margins)


def _scores(lessons: list[Lesson], margins: Margins, scale: Scale) -> Scores:
    scores = Scores([], [])
    for lesson, margin in zip(lessons, margins, strict=True):
        (scores.spam if lesson.is_spam else scores.ham).append(scale.score(margin))
        (scores.spam_ids if lesson.is_spam else scores.ham_ids).append(lesson.id)
    return scores
