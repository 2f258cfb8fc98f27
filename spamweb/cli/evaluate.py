"""`spamweb evaluate`."""

import json
import os
from argparse import Namespace
from dataclasses import asdict

from classifier.bert.encoder import Encoder
from classifier.bert.obtaining import Unavailable, obtain
from classifier.figures import Scores
from classifier.job_file import BadJob, read_job
from classifier.progress import Progress
from classifier.trainer_protocol import TORCH_ENVIRONMENT
from spamweb import environment
from spamweb.cli.site import configure
from spamweb.cli.terminal import note, progress_bar
from spamweb.errors import Problem
from spamweb.training import encoder

PAPER_ENCODER = "sentence-transformers/all-MiniLM-L6-v2"  # nearer in size to the paper's than the default is


def evaluate(arguments: Namespace) -> None:
    if arguments.fine_tune and arguments.model != "full":
        raise Problem("--fine-tune goes with --model full.")
    os.environ.update(TORCH_ENVIRONMENT)
    try:
        rows = read_job(arguments.job)
        if arguments.scores:
            if arguments.scores.exists() and arguments.scores.samefile(arguments.job):
                raise Problem("--scores would overwrite the job itself.")
            arguments.scores.touch()  # fail before the training, not after it
        from classifier import evaluation  # only now: it takes seconds, and reads the environment

        with progress_bar() as progress:
            bert = _encoder(arguments, progress)
            result = evaluation.evaluate(rows, arguments.model, bert, progress, fine_tune=arguments.fine_tune)
        if arguments.scores:
            lines = (f"{row.label}\t{score}\t{row.path}\t{outcome}\n" for row, score, outcome in result.scores)
            arguments.scores.write_text("".join(lines), "utf-8", "surrogateescape")
    except (BadJob, OSError) as error:
        raise Problem(str(error)) from error
    ham, spam = ([score for row, score, _ in result.scores if row.label == label] for label in ("ham", "spam"))
    extras = {"asked_bert": result.asked_bert, "thresholds": asdict(result.thresholds)}
    print(json.dumps(Scores(ham, spam).figures(result.thresholds) | extras, indent=2))


def _encoder(arguments: Namespace, progress: Progress) -> Encoder | None:
    if arguments.model in ("mlp", "classic-mlp"):
        return None
    if arguments.model == "classic-bert" and not environment.text("SPAMWEB_ENCODER"):
        os.environ["SPAMWEB_ENCODER"] = PAPER_ENCODER
    configure()
    source = encoder.source()
    source.forget_failure()
    try:
        return obtain(source, progress)
    except Unavailable as reason:
        if arguments.fine_tune or arguments.model == "classic-bert":
            raise Problem(str(reason)) from reason
        note(f"{reason} The MLP filters alone.")
        return None
