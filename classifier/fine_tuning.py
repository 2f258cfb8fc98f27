"""Fine-tunes the encoder for one user, and scores their mail with adapters that did not see it."""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from classifier.bert.encoder import Encoder, States
from classifier.bert.heads import Tuned
from classifier.bert.network import Network
from classifier.bert.tuning import Classifier, TuningRecipe
from classifier.lessons import THREADS, Lesson, labels, time_folds
from classifier.progress import Progress

T = TypeVar("T")

FOLDS = 2
MAX_PER_CLASS = 2000  # that it trains on: their states stay in memory, at about 100 KB each


def fine_tune(lessons: list[Lesson], encoder: Encoder, progress: Progress, on_loss: Callable[[float], None]) -> Tuned:
    """Sets each received lesson's `tuned_margin`. The lessons must have their tokens."""
    recipe, network = TuningRecipe(), Network(encoder.name)
    folds, is_spam = time_folds(lessons, FOLDS), labels(lessons)
    sample = np.concatenate([_evenly(np.flatnonzero(members)) for members in (is_spam, ~is_spam)])
    splits = [sample[folds[sample] != fold] for fold in range(FOLDS + 1)]  # the last holds nothing out
    done, total = 0, sum(recipe.steps_for(len(seen)) for seen in splits)
    kept: dict[int, States] = {}

    def states(row: int) -> States:
        tokens = lessons[row].tokens
        assert tokens
        return kept.get(row) or encoder.states(tokens)

    def on_step(loss: float) -> None:
        nonlocal done
        done += 1
        on_loss(loss)
        progress("Fine-tuning BERT", done, total)

    kept.update(_for_each(states, sample, "Encoding mail with BERT", progress))
    fits = []
    for seen in splits:
        classifier = Classifier(network, recipe)
        classifier.fit([kept[row] for row in seen], is_spam[seen], on_step)
        fits.append(classifier.stored())

    def held_out(row: int) -> float:
        return fits[int(folds[row])].margin(encoder, states(row))

    for row, margin in _for_each(held_out, np.flatnonzero(folds >= 0), "Testing on held-out mail", progress):
        lessons[row].tuned_margin = margin
    return fits[-1]


def _evenly(rows: NDArray[np.intp]) -> NDArray[np.intp]:
    return rows[np.linspace(0, len(rows) - 1, min(len(rows), MAX_PER_CLASS), dtype=np.intp)]


def _for_each(
    work: Callable[[int], T], rows: NDArray[np.intp], step: str, progress: Progress
) -> Iterator[tuple[int, T]]:
    pool = ThreadPoolExecutor(THREADS)
    try:
        for done, pair in enumerate(zip(rows, pool.map(work, rows), strict=True)):
            if done % 20 == 0:
                progress(step, done, len(rows))
            yield pair
    finally:
        pool.shutdown(cancel_futures=True)
