"""Trains a user's next model from their corpus."""

from dataclasses import replace

from django.db import transaction

from classifier.bert.source import EncoderSource
from classifier.storage import load_model
from classifier.trainer_protocol import Request
from spamweb.accounts.models import User
from spamweb.corpus import labels
from spamweb.jobs.models import Job
from spamweb.jobs.queue import enqueue
from spamweb.jobs.running import Run
from spamweb.training import encoder, examples, versions
from spamweb.training.child import child_process
from spamweb.training.gate import judge_candidate
from spamweb.training.models import Tuning

SLOW_TO_ENCODE = 500  # messages; with more, a first model does not wait for BERT


def request_training(user: User, *, delay: float = 0) -> Job:
    return enqueue(Job.Kind.TRAIN, user.pk, delay=delay)


def retrain(user: User, run: Run) -> None:
    counts = labels.counts(user)
    if counts.missing:
        return
    source = encoder.source()
    if source.name and sum(counts) > SLOW_TO_ENCODE and versions.live(user) is None:
        _train(user, run, replace(source, name=""), interim=True)
    _train(user, run, source)


def _train(user: User, run: Run, source: EncoderSource, *, interim: bool = False) -> None:
    run.progress("Starting")
    with child_process(run) as child:
        tuning = Tuning.objects.filter(user=user, encoder=encoder.fingerprint()).exclude(finished_at=None).first()
        ready = child.ask(Request(source, tuned=bytes(tuning.adapter) if tuning else b"", hurry=interim))
        fingerprint = encoder.fingerprint()  # it may have been prepared just now
        result = child.teach(examples.batches(user, run, fingerprint, tuning.margins if tuning else {}))

    run.progress("Comparing it with the live model")
    objection = judge_candidate(user, result.held_out, load_model(result.weights).thresholds)
    with transaction.atomic():
        user.lock()
        if interim:
            run.confirm()
        else:
            run.complete()
        examples.keep_traces(user, result, fingerprint)
        if tuning:  # unless a newer one has finished meanwhile
            margins = tuning.margins | {str(pk): margin for pk, margin in result.tuned_margins.items()}
            Tuning.objects.filter(user=user, finished_at=tuning.finished_at).update(margins=margins)
        without_bert = "BERT is still reading your mail." if interim else ready.without_bert
        notes = {"details": result.details, "without_bert": without_bert, "objection": objection}
        versions.publish(user, result.weights, result.held_out, **notes)
