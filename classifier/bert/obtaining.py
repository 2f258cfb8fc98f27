"""Finds the prepared form of an encoder, and makes it if there is none."""

import time

from filelock import FileLock

from classifier.bert.encoder import Encoder
from classifier.bert.source import EncoderSource
from classifier.progress import Progress

RETRY_AFTER_SECONDS = 3600  # so that a machine without a network does not wait for the hub at every retrain


class Unavailable(Exception):
    pass


def obtain(source: EncoderSource, progress: Progress) -> Encoder:
    if not source.name:
        raise Unavailable("BERT is switched off.")
    source.store.mkdir(exist_ok=True)
    with FileLock(source.store / "lock"):
        while (encoder := source.prepared()) is None:
            _prepare(source, progress)
    return encoder


def _prepare(source: EncoderSource, progress: Progress) -> None:
    if source.failure.exists() and time.time() - source.failure.stat().st_mtime < RETRY_AFTER_SECONDS:
        raise Unavailable(source.failure.read_text())
    from classifier.bert.preparing import prepare  # transformers takes seconds to import

    try:
        prepare(source.name, source.folder, progress)
    except Exception as error:  # the hub, transformers and the exporter each have their own
        cause = str(error).strip().partition("\n")[0][:300] or type(error).__name__
        source.failure.write_text(reason := f"The encoder {source.name} could not be loaded: {cause}")
        raise Unavailable(reason) from error
