"""Trains on a job's train rows as production does, and scores its test rows."""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

from classifier import papers
from classifier.bert.encoder import Encoder
from classifier.examples import MAX_PER_CLASS, Example
from classifier.job_file import Row
from classifier.judging import Judge
from classifier.lessons import THREADS, study
from classifier.parsing import Mail, parse
from classifier.progress import Progress
from classifier.thresholds import Outcome, Thresholds
from classifier.training import train


class Evaluation(NamedTuple):
    thresholds: Thresholds
    scores: list[tuple[Row, float, Outcome]]
    asked_bert: int


def evaluate(
    rows: list[Row], recipe: str, encoder: Encoder | None, progress: Progress, *, fine_tune: bool
) -> Evaluation:
    """`recipe` is "classic-mlp", "classic-bert", or anything else for production's."""
    classic_bert = recipe == "classic-bert"
    lessons = study(
        _examples(rows, progress), progress, encoder, keep_tokens=fine_tune or classic_bert, embed=not classic_bert
    )
    asked: list[bool] = []
    thresholds = papers.THRESHOLDS
    verdict: Callable[[Mail], tuple[float, Outcome]]
    if recipe == "classic-mlp" or classic_bert:
        score = papers.classic_bert(lessons, encoder, progress) if encoder else papers.classic_mlp(lessons)

        def verdict(mail: Mail) -> tuple[float, Outcome]:
            return (value := score(mail)), thresholds.outcome(value)

    else:
        tuned = None
        if fine_tune and encoder:
            from classifier import fine_tuning  # transformers takes seconds to import

            tuned = fine_tuning.fine_tune(lessons, encoder, progress, on_loss=lambda loss: None)
        model = train(lessons, progress, encoder, tuned).model
        judge, thresholds = Judge(model, model.thresholds, explains=False), model.thresholds

        def verdict(mail: Mail) -> tuple[float, Outcome]:
            judgement = judge(mail)
            asked.append(judgement.decided_by == "bert")
            return judgement.score, judgement.outcome

    tests = [row for row in rows if row.split == "test"]
    scores = []
    with ThreadPoolExecutor(THREADS) as pool:
        for scored in pool.map(lambda row: (row, *verdict(parse(row.file.read_bytes()))), tests):
            scores.append(scored)
            progress("Scoring the test rows", len(scores), len(tests))
    return Evaluation(thresholds, scores, sum(asked))


def _examples(rows: list[Row], progress: Progress) -> Iterator[Example]:
    ham, spam = ([row for row in rows if row[:2] == ("train", label)][-MAX_PER_CLASS:] for label in ("ham", "spam"))
    for done, row in enumerate(ham + spam):
        progress("Reading mail", done, len(ham) + len(spam))
        yield Example(row.file.read_bytes(), row.label == "spam", sketched=True)
