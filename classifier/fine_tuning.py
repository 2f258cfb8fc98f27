"""Fine-tunes the encoder for one user, and scores their mail with adapters that did not see it."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

from classifier.bert.encoder import Encoder
from classifier.bert.heads import Tuned
from classifier.bert.network import Network
from classifier.bert.tuning import Classifier, TuningRecipe
from classifier.lessons import THREADS, Lesson, labels, time_folds
from classifier.progress import Progress

FOLDS = 2


def fine_tune(lessons: list[Lesson], encoder: Encoder, progress: Progress, on_loss: Callable[[float], None]) -> Tuned:
    """Sets each received lesson's `tuned_margin`. The lessons must have their tokens."""
    recipe, network = TuningRecipe(), Network(encoder.name)
    folds = time_folds(lessons, FOLDS)
    splits = [[lesson for lesson, its in zip(lessons, folds, strict=True) if its != fold] for fold in range(FOLDS + 1)]
    done, total = 0, sum(recipe.steps_for(len(seen)) for seen in splits)

    def on_step(loss: float) -> None:
        nonlocal done
        done += 1
        on_loss(loss)
        progress("Fine-tuning BERT", done, total)

    for fold, seen in enumerate(splits):  # the last holds nothing out
        classifier = Classifier(network, recipe)
        classifier.fit([lesson.tokens for lesson in seen if lesson.tokens], labels(seen), on_step)
        tuned = classifier.stored()
        _score([lesson for lesson, its in zip(lessons, folds, strict=True) if its == fold], tuned, encoder)
    return tuned


def _score(lessons: list[Lesson], tuned: Tuned, encoder: Encoder) -> None:
    with ThreadPoolExecutor(THREADS) as pool:
        margins = pool.map(lambda lesson: lesson.tokens and tuned.margin(encoder, lesson.tokens), lessons)
        for lesson, margin in zip(lessons, margins, strict=True):
            lesson.tuned_margin = margin
