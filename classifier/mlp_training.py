"""Fits the MLP in torch."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from scipy.sparse import csr_array
from torch import Tensor

from classifier.features import AUTHOR, ROUTE, SIZE, VIEW_OF, VIEWS, WORDS
from classifier.lessons import Lesson, labels
from classifier.mlp import EMPHASIS_STEPS, UNKNOWN_EMPHASIS, Mlp, inputs
from classifier.optimising import DEVICE, array, balanced, fit_max_margin, minimise, tensor

warnings.filterwarnings("ignore", "Sparse (CSR tensor support is in beta|invariant checks)")


@dataclass(frozen=True)
class MlpRecipe:
    """The output is a mix of paths that are fitted apart.

    Fitted together, whichever separates the training mail most easily leaves the others nothing to learn, and the
    model then fails when that one signal drifts.
    """

    vocabulary: int = 400
    hidden_units: int = 20
    hidden_share: float = 0.01
    hidden_decay: float = 0.5
    hidden_steps: int = 30
    # The direct paths: a range of features, and its share of the output.
    direct: tuple[tuple[int, int, float], ...] = (
        (0, AUTHOR.start, 0.5),
        (AUTHOR.start, SIZE, 0.35),
        (ROUTE.start, SIZE, 0.15),
    )
    direct_decay: float = 0.25


PAPER = MlpRecipe(hidden_share=1, hidden_decay=0.2, hidden_steps=200, direct=())
_MIN_MESSAGES = 2  # a feature seen once teaches nothing about the next message


def fit_mlp(lessons: Sequence[Lesson], weights: NDArray[np.float64], recipe: MlpRecipe) -> Mlp:
    is_spam = labels(lessons)
    received = np.flatnonzero([not lesson.outgoing for lesson in lessons])
    rows = np.cumsum([0, *(len(lesson.features) for lesson in lessons)], dtype=np.int32)
    columns = np.concatenate([lesson.features for lesson in lessons])
    matrix = csr_array((np.ones(len(columns), np.float32), columns, rows), (len(lessons), SIZE))

    in_spam, in_ham = (members.astype(np.float32) @ matrix for members in (is_spam, ~is_spam))
    vocabulary = _vocabulary(in_spam / is_spam.sum(), in_ham / (~is_spam).sum(), recipe.vocabulary)
    hidden, hidden_bias, output, bias = _fit_hidden(matrix[:, vocabulary].toarray(), is_spam, weights, recipe)
    output, bias = recipe.hidden_share * output, recipe.hidden_share * bias

    overlap = _overlap(np.array([lesson.week for lesson in lessons]), is_spam)
    for counts, members in ((in_spam, is_spam), (in_ham, ~is_spam)):
        counts[ROUTE.start :] = ((overlap * members).astype(np.float32) @ matrix)[ROUTE.start :]
    known = np.flatnonzero(in_spam + in_ham >= _MIN_MESSAGES)
    emphasis = _emphasis(in_spam, in_ham, known)
    for row, lesson in enumerate(lessons):
        matrix.data[rows[row] : rows[row + 1]] = inputs(lesson.features, emphasis)

    direct = np.zeros(SIZE, np.float32)
    for start, end, share in recipe.direct:
        path = known[(start <= known) & (known < end)]
        taught = received if start >= AUTHOR.start else np.arange(len(lessons))  # sent mail has no headers
        grams = matrix[:, path][taught]
        costs = balanced(is_spam[taught], weights[taught])
        fitted = fit_max_margin(_sparse(grams), _sparse(grams.T.tocsr()), is_spam[taught], costs, recipe.direct_decay)
        direct[path] += share * array(fitted[0])
        bias += share * fitted[1]
    return Mlp(emphasis, direct.astype(np.float16), vocabulary, hidden, hidden_bias, output, bias)


def _fit_hidden(
    words: NDArray[np.float32], is_spam: NDArray[np.bool_], weights: NDArray[np.float64], recipe: MlpRecipe
) -> list[NDArray[np.float32]]:
    """Sigmoid units, trained by squared error towards 0.1 for good mail and 0.9 for spam."""
    random, units = np.random.default_rng(0), recipe.hidden_units
    shapes = (words.shape[1], units), (units,), (units,), (1,)
    parameters = [tensor(random.normal(0, 0.1, shape)).requires_grad_() for shape in shapes]
    hidden, hidden_bias, output, bias = parameters
    x, targets, costs = tensor(words), tensor(np.where(is_spam, 0.9, 0.1)), tensor(balanced(is_spam, weights))

    def loss() -> Tensor:
        answers = ((x @ hidden + hidden_bias).sigmoid() @ output + bias).sigmoid()  # (messages,)
        decay = hidden.square().sum() + output.square().sum()
        return costs @ (answers - targets).square() + recipe.hidden_decay * decay

    minimise(loss, parameters, recipe.hidden_steps)
    return [array(parameter) for parameter in parameters]


def _vocabulary(spam_share: NDArray[Any], ham_share: NDArray[Any], size: int) -> NDArray[np.int32]:
    """The words with the largest d_w: the gap between their shares of spam and of good mail."""
    gap = np.abs(spam_share - ham_share)[WORDS.start : WORDS.end]
    best = np.argsort(-gap, kind="stable")[:size]
    return np.sort(best[gap[best] > 0] + WORDS.start).astype(np.int32)


def _overlap(weeks: NDArray[np.int64], is_spam: NDArray[np.bool_]) -> NDArray[np.float64]:
    """How far each message comes from a week that has the other class too.

    Relays and addresses change over time. Junk holds a month and the inbox years, so a route that is counted over
    all weeks would teach that recent mail is spam.
    """
    _, week = np.unique(weeks, return_inverse=True)
    spam, ham = (np.bincount(week, members)[week] / members.sum() for members in (is_spam, ~is_spam))
    return np.asarray(np.minimum(1, 2 * np.where(is_spam, ham, spam) / np.where(is_spam, spam, ham)))


def _emphasis(in_spam: NDArray[Any], in_ham: NDArray[Any], known: NDArray[np.intp]) -> NDArray[np.uint8]:
    """The square root of each feature's absolute log count ratio."""
    views = VIEW_OF[known]
    spam, ham = in_spam[known] + 0.5, in_ham[known] + 0.5
    ratio = (spam / np.bincount(views, spam, len(VIEWS))[views]) / (ham / np.bincount(views, ham, len(VIEWS))[views])
    emphasis = np.full(SIZE, UNKNOWN_EMPHASIS, np.uint8)
    emphasis[known] = (np.sqrt(np.abs(np.log(ratio))) * EMPHASIS_STEPS).round().clip(0, 255)
    return emphasis


def _sparse(matrix: csr_array) -> Tensor:
    rows, columns, values = map(torch.from_numpy, (matrix.indptr, matrix.indices, matrix.data))
    return torch.sparse_csr_tensor(rows, columns, values, size=matrix.shape, device=DEVICE, check_invariants=False)
