"""Fits a language model of bytes to each class, and keeps the weightiest of their differences."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from classifier.phrasing import ORDER, SHORTEST, WEIGHT_STEPS, Runs, Table, distinct_runs, hashed, is_first

NO_PHRASES: Table = np.zeros(1, np.int16)
MAX_BYTES = 6 * 2**20  # of each class's newest text
MAX_RUNS = 1_200_000  # different ones in that text. English has fewer, but gibberish would take gigabytes
MAX_BITS = 18  # of a place in the table
_BYTE = np.uint64(8)
_DISCOUNT = 0.7  # taken from each count, and left for what has not been seen
_DAMPING = 0.7  # the power of a count: the tenth copy of a mailing teaches less than the first
_SURPRISE = 0.5  # how much it counts that a context is not followed as usual. In full, it needs the rare runs too


class _Level(NamedTuple):
    """All ends of one length."""

    ends: Runs  # ascending
    counts: NDArray[np.float32]  # (2, ends) in good mail, and in spam
    shorter: NDArray[np.int32]  # the row of each one's own end in the level below


def fit_phrasing(ham: Sequence[bytes], spam: Sequence[bytes]) -> Table:
    """The texts come oldest first."""
    levels = _levels(ham, spam)
    weights = _weights(levels)
    worth = np.concatenate(
        [
            np.abs(each) * level.counts.sum(0) ** 0.25
            for each, level in zip(weights, levels[SHORTEST - 1 :], strict=True)
        ]
    )
    table = np.zeros(1 << min(len(worth).bit_length() + 1, MAX_BITS), np.int16)
    hashes = np.concatenate([hashed(levels[length - 1].ends, length, table) for length in range(SHORTEST, ORDER + 1)])
    steps = (np.concatenate(weights) * WEIGHT_STEPS).round().clip(-127, 127).astype(np.int16)
    # Where several want one place, the worthiest gets it.
    best = np.zeros(len(table), worth.dtype)
    np.maximum.at(best, hashes >> 8, worth)
    kept = np.flatnonzero(worth == best.take(hashes >> 8))
    table[hashes[kept] >> 8] = steps[kept] << 8 | hashes[kept] & 255
    return table


def _count(texts: Sequence[bytes]) -> tuple[Runs, NDArray[np.intp]]:
    """The runs of the newest texts, and in how many each occurs."""
    sizes = np.cumsum([len(text) for text in reversed(texts)])
    newest = texts[-1 - int(sizes.searchsorted(MAX_BYTES, "right")) :]
    while True:
        every, counts = np.unique(np.concatenate([distinct_runs(text) for text in newest]), return_counts=True)
        if len(every) <= MAX_RUNS:
            return every, counts
        newest = newest[len(newest) // 2 :]


def _levels(ham: Sequence[bytes], spam: Sequence[bytes]) -> list[_Level]:
    """Shortest first."""
    (ham_runs, in_ham), (spam_runs, in_spam) = _count(ham), _count(spam)
    ends = np.concatenate([ham_runs, spam_runs])
    counts = np.zeros((2, len(ends)), np.float32)
    counts[0, : len(in_ham)], counts[1, len(in_ham) :] = in_ham, in_spam
    order = ends.argsort(kind="stable")
    ends, counts = ends.take(order), counts.take(order, 1)
    levels: list[_Level] = []
    for _ in range(ORDER):
        starts = np.flatnonzero(is_first(ends))
        ends, counts = ends[starts], np.add.reduceat(counts, starts, 1)
        levels.insert(0, _Level(ends, counts, is_first(ends >> _BYTE).cumsum(dtype=np.int32) - 1))
        ends = ends >> _BYTE
    return levels


def _weights(levels: list[_Level]) -> list[NDArray[np.float32]]:
    """What each end adds to the log odds of the shorter ones, by interpolated absolute discounting."""
    chances = np.tile(levels[0].counts.sum(0) / levels[0].counts.sum(), (2, 1))  # of the last byte, in each class
    weights: list[NDArray[np.float32]] = []
    for length, (below, level) in enumerate(pairwise(levels), 2):
        contexts = below.ends.searchsorted(level.ends & (1 << 8 * (length - 1)) - 1)
        counts = level.counts**_DAMPING
        own = np.maximum(counts - _DISCOUNT, 0)
        totals, left = (
            np.array([np.bincount(contexts, row, len(below.ends)) for row in rows], np.float32) + 1e-9
            for rows in (counts, counts - own)
        )
        unseen = left / totals  # the chance that a context is followed by something new
        inherited = chances.take(level.shorter, 1)
        chances = own / totals.take(contexts, 1) + unseen.take(contexts, 1) * inherited
        if length <= SHORTEST:  # these mostly tell the script, which would then count again at every byte
            chances[:] = chances.mean(0)
            weights.append(np.zeros(len(contexts), np.float32))
            continue
        # A context is the end of the run before, so it carries the surprise, and a run that was seen takes that back.
        surprise = _SURPRISE * np.log(unseen[1] / unseen[0])
        weights[-1] += surprise
        weights.append(np.log(chances[1] / chances[0] * inherited[0] / inherited[1]) - surprise.take(contexts))
    return weights
