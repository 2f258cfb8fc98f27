"""The child process that trains, so that torch's memory goes back to the system afterwards.

Its argument is the descriptor of a connection to the parent. The parent sends a Request, waits for Ready, and
sends lists of examples and then an empty list. Before each answer come any number of Steps and Losses.
"""

import os
import sys
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from importlib import import_module
from itertools import chain, islice
from multiprocessing.connection import Connection

from classifier import storage
from classifier.bert.encoder import Encoder
from classifier.bert.obtaining import Unavailable, obtain
from classifier.examples import Example
from classifier.lessons import Lesson, study
from classifier.parallel import in_parallel
from classifier.trainer_protocol import Loss, Ready, Request, Result, Step


class Trainer:
    def __init__(self, parent: Connection) -> None:
        self.parent = parent

    def progress(self, step: str, done: int, total: int) -> None:
        self.parent.send(Step(step, done, total))

    def serve(self) -> None:
        request: Request = self.parent.recv()
        try:
            encoder, without_bert = obtain(request.source, self.progress), ""
        except Unavailable as reason:
            encoder, without_bert = None, str(reason)
        self.parent.send(Ready(without_bert))
        examples = chain.from_iterable(iter(self.parent.recv, []))
        if request.fine_tune and encoder:
            self.parent.send(self._fine_tune(examples, encoder))
        else:
            self.parent.send(self._train(examples, encoder, request))

    def _train(self, examples: Iterable[Example], encoder: Encoder | None, request: Request) -> Result:
        tuned = storage.load_tuned(request.tuned) if request.tuned and encoder else None
        lessons = study(examples, self.progress, encoder, tuned, spread=_on_every_core)
        from classifier.training import train

        trained = train(lessons, self.progress, encoder, tuned, hurry=request.hurry)
        return Result(
            weights=storage.dump_model(trained.model),
            held_out=trained.held_out,
            details={
                "mlp_alone": trained.mlp_alone.figures(trained.model.scale.thresholds),
                "doubted": trained.doubted,
            },
            sketches={lesson.id: lesson.sketch for lesson in lessons if lesson.sketch is not None},
            embeddings={
                lesson.id: lesson.embedding.tobytes()
                for lesson in lessons
                if lesson.tokens and lesson.embedding is not None  # only what was not cached has tokens
            },
            tuned_margins=_tuned_margins(lessons),
        )

    def _fine_tune(self, examples: Iterable[Example], encoder: Encoder) -> Result:
        lessons = study(examples, self.progress, encoder, keep_tokens=True, embed=False)
        from classifier.fine_tuning import fine_tune

        tuned = fine_tune(lessons, encoder, self.progress, lambda loss: self.parent.send(Loss(loss)))
        return Result(storage.dump_tuned(tuned), tuned_margins=_tuned_margins(lessons))


def _on_every_core(read: Callable[[Example], Lesson], examples: Iterable[Example]) -> Iterator[Lesson]:
    """torch takes seconds to load, and does so meanwhile, once the workers have been forked."""
    rest = iter(examples)
    batches = in_parallel(lambda batch: list(map(read, batch)), iter(lambda: list(islice(rest, 100)), []))
    yield from next(batches, [])
    with ThreadPoolExecutor(1) as loader:
        loader.submit(import_module, "classifier.training")
        yield from chain.from_iterable(batches)


def _tuned_margins(lessons: list[Lesson]) -> dict[int, float]:
    return {lesson.id: round(lesson.tuned_margin, 4) for lesson in lessons if lesson.tuned_margin is not None}


if __name__ == "__main__":
    with suppress(EOFError, ConnectionError):  # the parent has gone
        Trainer(Connection(int(sys.argv[1]))).serve()
    os._exit(0)  # torch takes a noticeable time to unload
