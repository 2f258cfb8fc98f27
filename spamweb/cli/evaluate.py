"""`spamweb evaluate`."""

import json
from argparse import Namespace
from dataclasses import asdict

from classifier import evaluation
from classifier.figures import Scores
from spamweb.cli.terminal import progress_bar
from spamweb.errors import Problem


def evaluate(arguments: Namespace) -> None:
    try:
        rows = evaluation.read_job(arguments.job)
        if arguments.scores:
            if arguments.scores.exists() and arguments.scores.samefile(arguments.job):
                raise Problem("--scores would overwrite the job itself.")
            arguments.scores.touch()  # fail before the training, not after it
        with progress_bar() as progress:
            judge, results = evaluation.evaluate(rows, progress)
        if arguments.scores:
            lines = (f"{row.label}\t{result.score}\t{row.path}\t{result.outcome}\n" for row, result in results)
            arguments.scores.write_text("".join(lines), "utf-8", "surrogateescape")
    except (evaluation.BadJob, OSError) as error:
        raise Problem(str(error)) from error
    scores = Scores(*([result.score for row, result in results if row.label == label] for label in ("ham", "spam")))
    print(json.dumps(scores.figures(judge.thresholds) | {"thresholds": asdict(judge.thresholds)}, indent=2))
