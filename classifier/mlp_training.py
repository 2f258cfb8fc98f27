"""Fits the MLP in torch."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array
from torch import Tensor

from classifier.features import AUTHOR, EDGES, ROUTE, SIZE, VIEWS, WORDS, Ids
from classifier.lessons import Lesson, labels
from classifier.mlp import EMPHASIS_STEPS, UNKNOWN_EMPHASIS, Mlp, inputs
from classifier.optimising import array, balanced, fit_max_margin, minimise, tensor
from classifier.phrasing_training import NO_PHRASES, fit_phrasing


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
    # The direct paths: a range of features, and its share of the output. Fitted with the route, the author would
    # learn little, and spam that comes through a good mailing list would pass.
    direct: tuple[tuple[int, int, float], ...] = (
        (0, AUTHOR.start, 0.5),
        (AUTHOR.start, ROUTE.start, 0.35),
        (ROUTE.start, SIZE, 0.29),
    )
    direct_decay: float = 0.25
    phrasing: bool = True


PAPER = MlpRecipe(hidden_share=1, hidden_decay=0.2, hidden_steps=200, direct=(), phrasing=False)
_FEW = 100  # examples of the rarer class
_AT_ONCE = 64  # messages whose features fit in the processor's cache


def fit_mlp(lessons: Sequence[Lesson], weights: NDArray[np.float64], recipe: MlpRecipe) -> Mlp:
    is_spam = labels(lessons)
    in_spam, in_ham = _counts(lessons, is_spam)
    vocabulary = _vocabulary(in_spam / is_spam.sum(), in_ham / (~is_spam).sum(), recipe.vocabulary)
    words = _matrix(_within(lessons, WORDS.start, WORDS.end), WORDS.end)[:, vocabulary].toarray()
    hidden, hidden_bias, output, bias = _fit_hidden(words, is_spam, weights, recipe)
    output, bias = recipe.hidden_share * output, recipe.hidden_share * bias

    # A feature that was seen once teaches little about the next message, unless its class has little else to go by.
    rarer, in_rarer = min((is_spam.sum(), in_spam), ((~is_spam).sum(), in_ham), key=lambda pair: pair[0])
    is_known = (in_spam + in_ham >= 2) | ((in_rarer >= 1) & (rarer < _FEW))
    known = np.flatnonzero(is_known)
    emphasis = np.full(SIZE, UNKNOWN_EMPHASIS, np.uint8)
    emphasis[known] = _emphasis(known, in_spam[known], in_ham[known], len(lessons), _FEW / (_FEW + rarer))

    direct = np.zeros(SIZE, np.float32)
    for start, end, share in recipe.direct:
        path = known[(start <= known) & (known < end)]
        # Sent mail is kept without its headers.
        taught = [row for row, lesson in enumerate(lessons) if start < AUTHOR.start or not lesson.outgoing]
        grams = _inputs(_within([lessons[row] for row in taught], start, end), emphasis, path)
        costs = balanced(is_spam[taught], weights[taught])
        direct[path] += share * fit_max_margin(grams, is_spam[taught], costs, recipe.direct_decay)[1:]
    bits = np.packbits(is_known, bitorder="little").view("<u8")
    by_row = np.insert(emphasis[known], 0, UNKNOWN_EMPHASIS), np.insert(direct[known], 0, 0).astype(np.float16)
    texts = ([lesson.features.text for lesson in lessons if lesson.is_spam == spam] for spam in (False, True))
    phrases = fit_phrasing(*texts) if recipe.phrasing else NO_PHRASES
    return Mlp(bits, *by_row, phrases, vocabulary, hidden, hidden_bias, output, bias)


def _counts(lessons: Sequence[Lesson], is_spam: NDArray[np.bool_]) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
    """In how many spam messages each feature occurs, and in how many good ones."""
    counts = np.zeros((2, SIZE), np.float32)
    overlaps = _overlap(np.array([lesson.week for lesson in lessons]), is_spam)
    for lesson, overlap in zip(lessons, overlaps, strict=True):
        ids = lesson.features.ids
        np.add.at(counts[int(lesson.is_spam)], ids, np.where(ids < ROUTE.start, np.float32(1), np.float32(overlap)))
    return counts[1], counts[0]


def _within(lessons: Sequence[Lesson], start: int, end: int) -> list[Ids]:
    bounds = np.array([start, end], np.int32)
    return [lesson.features.ids[slice(*lesson.features.ids.searchsorted(bounds))] for lesson in lessons]


def _matrix(rows: list[Ids], width: int) -> csr_array:
    columns = np.concatenate(rows)
    starts = np.cumsum([0, *map(len, rows)], dtype=np.int32)
    return csr_array((np.ones(len(columns), np.float32), columns, starts), (len(rows), width))


def _inputs(rows: list[Ids], emphasis: NDArray[np.uint8], path: NDArray[np.intp]) -> csr_array:
    """A column for each feature of the path, after an empty one that stands for all unknown features."""
    column_of = np.zeros(SIZE, np.int32)
    column_of[path] = np.arange(1, len(path) + 1)
    matrix = _matrix(rows, len(path) + 1)
    for first in range(0, len(rows), _AT_ONCE):
        some = rows[first : first + _AT_ONCE]
        cells = slice(matrix.indptr[first], matrix.indptr[first + len(some)])
        ids = matrix.indices[cells].astype(np.intp)
        matrix.indices[cells] = columns = column_of.take(ids)
        matrix.data[cells] = inputs(some, emphasis.take(ids)) * (columns > 0)
    return matrix


def _fit_hidden(
    words: NDArray[np.float32], is_spam: NDArray[np.bool_], weights: NDArray[np.float64], recipe: MlpRecipe
) -> list[NDArray[np.float32]]:
    """Sigmoid units, trained by squared error towards 0.1 for good mail and 0.9 for spam."""
    random, units = np.random.default_rng(0), recipe.hidden_units
    shapes = (words.shape[1], units), (units,), (units,), (1,)
    start = [tensor(random.normal(0, 0.1, shape)) for shape in shapes]
    x, targets, costs = tensor(words), tensor(np.where(is_spam, 0.9, 0.1)), tensor(balanced(is_spam, weights))

    def loss(hidden: Tensor, hidden_bias: Tensor, output: Tensor, bias: Tensor) -> Tensor:
        answers = ((x @ hidden + hidden_bias).sigmoid() @ output + bias).sigmoid()  # (messages,)
        decay = hidden.square().sum() + output.square().sum()
        return costs @ (answers - targets).square() + recipe.hidden_decay * decay

    return [array(fitted) for fitted in minimise(loss, start, recipe.hidden_steps)]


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
