"""What disguises, wrong labels and a purged Junk folder cost: python -m tests.bench.robustness JOB.tsv [PART...]

PART is evasions, labels or month. The last needs mail with dates.
"""

import random
import sys
from dataclasses import replace
from datetime import timedelta
from pathlib import Path

import numpy as np

from classifier.bert.obtaining import obtain
from classifier.examples import Example
from classifier.figures import Scores
from classifier.job_file import read_job
from classifier.lessons import study
from classifier.parsing import parse
from classifier.training import train
from spamweb.cli.site import configure
from spamweb.training import encoder
from tests.support.evasions import EVASIONS
from tests.support.training import quietly

MONTH = timedelta(days=30)


class Bench:
    def __init__(self, job):
        configure()
        self.encoder = obtain(encoder.source(), quietly)
        self.random = random.Random(0)
        rows = read_job(job)
        self.train, self.test = (
            [Example(row.file.read_bytes(), row.label == "spam") for row in rows if row.split == split]
            for split in ("train", "test")
        )
        self.lessons = study(self.train, quietly, self.encoder)

    def report(self, name, lessons, tests):
        model = train(lessons, quietly, self.encoder).model
        scores = Scores(*([model.score(parse(test.raw)) for test in tests if test.is_spam == side] for side in (0, 1)))
        figures = scores.figures(model.thresholds)
        counts = {key: value for key, value in figures.items() if key.startswith(("ham", "spam"))}
        print(f"{name}: 1-AUC {figures['one_minus_auc']:.4%}", counts, flush=True)
        return model, scores

    def evasions(self):
        model, scores = self.report("as it is", self.lessons, self.test)
        cut = sorted(scores.ham)[-1 - len(scores.ham) // 100]
        good = [
            words
            for example in self.train
            if not example.is_spam and len(words := parse(example.raw).text.split()) >= 150
        ]
        spam = [(test.raw, " ".join(self.random.choice(good)[:150])) for test in self.test if test.is_spam]
        recall = np.mean(np.array(scores.spam) > cut)
        for evade in EVASIONS:
            disguised = np.mean([model.score(parse(evade(raw, filler))) > cut for raw, filler in spam])
            print(f"{evade.__name__}: costs {100 * (recall - disguised):.1f} points of recall", flush=True)

    def labels(self):
        wrong = [replace(lesson, is_spam=lesson.is_spam ^ (self.random.random() < 0.02)) for lesson in self.lessons]
        self.report("2% wrong labels", wrong, self.test)

    def month(self):
        """Train on the mail before the day when four fifths of the spam had come, and test on what came after."""
        mail = self.train + self.test
        dated = zip(self.lessons + study(self.test, quietly, self.encoder), mail, strict=True)
        dated = sorted(((date, *pair) for pair in dated if (date := parse(pair[1].raw).date)), key=lambda row: row[0])
        spam_dates = [date for date, lesson, _ in dated if lesson.is_spam]
        today = spam_dates[len(spam_dates) * 4 // 5]
        tests = [example for date, _, example in dated if date >= today]
        self.report("all earlier spam", [lesson for date, lesson, _ in dated if date < today], tests)
        kept = [lesson for date, lesson, _ in dated if date < today and (not lesson.is_spam or date > today - MONTH)]
        self.report("one month of spam", kept, tests)


if __name__ == "__main__":
    bench = Bench(Path(sys.argv[1]))
    for part in sys.argv[2:] or ["evasions", "labels", "month"]:
        getattr(bench, part)()
