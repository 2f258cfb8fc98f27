"""Examples, read once into everything that training needs of them."""

import os
from collections.abc import Callable, Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from classifier.bert.encoder import Embedding, Encoder, Tokens
from classifier.bert.heads import Tuned
from classifier.examples import Example
from classifier.features import Features, extract
from classifier.parsing import parse
from classifier.progress import Progress
from classifier.resemblance import sketch
from classifier.wording import wording

THREADS = min(os.cpu_count() or 1, 4)


@dataclass(slots=True)
class Lesson:
    id: int
    is_spam: bool
    outgoing: bool
    decided: bool
    week: int  # of its arrival
    features: Features
    sketch: bytes | None  # only where the caller has none yet
    tokens: Tokens | None
    embedding: Embedding | None
    tuned_margin: float | None


def study(
    examples: Iterable[Example],
    progress: Progress,
    encoder: Encoder | None = None,
    tuned: Tuned | None = None,
    *,
    keep_tokens: bool = False,
    embed: bool = True,
    spread: Callable[[Callable[[Example], Lesson], Iterable[Example]], Iterable[Lesson]] = map,
) -> list[Lesson]:
    """What an example brings along, such as a cached embedding, is not computed again. `spread` works as `map`."""

    def read(example: Example) -> Lesson:
        needs_tokens = keep_tokens or not example.embedding or (tuned and example.tuned_margin is None)
        return _read(example, encoder if needs_tokens else None)

    lessons: list[Lesson] = []
    encoding: list[Future[None]] = []
    pool = ThreadPoolExecutor(THREADS)
    try:
        for lesson in spread(read, examples):
            lessons.append(lesson)
            if embed and encoder and lesson.tokens:
                encoding.append(pool.submit(_encode, lesson, lesson.tokens, encoder, tuned))
        for done, future in enumerate(encoding):
            if not future.done() and done % 20 == 0:
                progress("Encoding mail with BERT", done, len(encoding))
            future.result()
    finally:
        pool.shutdown(cancel_futures=True)
    return lessons


def labels(lessons: Iterable[Lesson]) -> NDArray[np.bool_]:
    return np.array([lesson.is_spam for lesson in lessons], bool)


def time_folds(lessons: list[Lesson], count: int) -> NDArray[np.int64]:
    """Stretches of time, so that a campaign's twins do not vouch for each other. -1 is never held out."""
    folds, is_spam = np.full(len(lessons), -1), labels(lessons)
    received = np.array([not lesson.outgoing for lesson in lessons])
    for members in (is_spam & received, ~is_spam & received):
        folds[members] = np.arange(members.sum()) * count // members.sum()
    return folds


def _read(example: Example, tokenizer: Encoder | None) -> Lesson:
    mail = parse(example.raw)
    words, date = wording(mail), mail.date
    return Lesson(
        id=example.id,
        is_spam=example.is_spam,
        outgoing=example.outgoing,
        decided=example.decided,
        week=date.toordinal() // 7 if date else 0,
        features=extract(mail, words),
        sketch=None if example.sketched else sketch(words),
        tokens=tokenizer.tokens(words) if tokenizer else None,
        embedding=np.frombuffer(example.embedding, np.float16) if example.embedding else None,
        tuned_margin=example.tuned_margin,
    )


def _encode(lesson: Lesson, tokens: Tokens, encoder: Encoder, tuned: Tuned | None) -> None:
    states = encoder.states(tokens)
    if lesson.embedding is None:
        lesson.embedding = encoder.embed(states)
    if tuned and lesson.tuned_margin is None:
        lesson.tuned_margin = tuned.margin(encoder, states)
