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

from classifier.features import AUTHOR, EDGES, ROUTE, SIZE, VIEWS, WORDS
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
_FEW = 100  # examples of the rarer class


def fit_mlp(lessons: Sequence[Lesson], weights: NDArray[np.float64], recipe: MlpRecipe) -> Mlp:
    is_spam = labels(lessons)
    received = np.flatnonzero([not lesson.outgoing for lesson in lessons])
    rows = np.cumsum([0, *(len(lesson.features.ids) for lesson in lessons)], dtype=np.int32)
    columns = np.concatenate([lesson.features.ids for lesson in lessons])
    matrix = csr_array((np.ones(len(columns), np.float32), columns, rows), (len(lessons), SIZE))

    in_spam, in_ham = (members.astype(np.float32) @ matrix for members in (is_spam, ~is_spam))
    vocabulary = _vocabulary(in_spam / is_spam.sum(), in_ham / (~is_spam).sum(), recipe.vocabulary)
    hidden, hidden_bias, output, bias = _fit_hidden(matrix[:, vocabulary].toarray(), is_spam, weights, recipe)
    output, bias = recipe.hidden_share * output, recipe.hidden_share * bias

    overlap = _overlap(np.array([lesson.week for lesson in lessons]), is_spam)
    for counts, members in ((in_spam, is_spam), (in_ham, ~is_spam)):
        counts[ROUTE.start :] = ((overlap * members).astype(np.float32) @ matrix)[ROUTE.start :]
    # A feature that was seen once teaches little about the next message, unless its class has little else to go by.
    rarer, in_rarer = min((is_spam.sum(), in_spam), ((~is_spam).sum(), in_ham), key=lambda pair: pair[0])
    is_known = (in_spam + in_ham >= 2) | ((in_rarer >= 1) & (rarer < _FEW))
    known = np.flatnonzero(is_known)
    emphasis = np.full(SIZE, UNKNOWN_EMPHASIS, np.uint8)
    emphasis[known] = _emphasis(known, in_spam[known], in_ham[known], len(lessons), _FEW / (_FEW + rarer))
    for row, lesson in enumerate(lessons):
        matrix.data[rows[row] : rows[row + 1]] = inputs(lesson.features.ids, emphasis.take(lesson.features.ids))

    direct = np.zeros(SIZE, np.float32)
    for start, end, share in recipe.direct:
        path = known[(start <= known) & (known < end)]
        taught = received if start >= AUTHOR.start else np.arange(len(lessons))  # sent mail has no headers
        grams = matrix[:, path][taught]
        costs = balanced(is_spam[taught], weights[taught])
        fitted = fit_max_margin(_sparse(grams), _sparse(grams.T.tocsr()), is_spam[taught], costs, recipe.direct_decay)
        direct[path] += share * array(fitted[0])
        bias += share * fitted[1]
    bits = np.packbits(is_known, bitorder="little").view("<u8")
    by_row = np.insert(emphasis[known], 0, UNKNOWN_EMPHASIS), np.insert(direct[known], 0, 0).astype(np.float16)
    return Mlp(bits, *by_row, vocabulary, hidden, hidden_bias, output, bias)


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


def _emphasis(
    known: NDArray[np.intp], in_spam: NDArray[Any], in_ham: NDArray[Any], messages: int, by_leaning: float
) -> NDArray[np.uint8]:
    """How far a feature leans to one class and, for the content, how rare it is.

    The leaning is a good guide while examples are few. With many, it ties the model to the topics of their day.
    """
    views = EDGES.searchsorted(known, "right") - 1
    spam, ham = in_spam + 0.5, in_ham + 0.5
    ratio = (spam / np.bincount(views, spam, len(VIEWS))[views]) / (ham / np.bincount(views, ham, len(VIEWS))[views])
    leaning = np.sqrt(np.abs(np.log(ratio)))
    rarity = 1.4 * np.log((messages + 1) / (spam + ham)).clip(0) / np.log(messages)
    emphasis = np.where(known < AUTHOR.start, leaning**by_leaning * rarity ** (1 - by_leaning), leaning)
    return np.asarray((emphasis * EMPHASIS_STEPS).round().clip(0, 255), np.uint8)


def _sparse(matrix: csr_array) -> Tensor:
    rows, columns, values = map(torch.from_numpy, (matrix.indptr, matrix.indices, matrix.data))
    return torch.sparse_csr_tensor(rows, columns, values, size=matrix.shape, device=DEVICE, check_invariants=False)
