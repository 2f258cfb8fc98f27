"""The two papers' recipes, for comparison. Junk is above 0.5, and nothing is held."""

from collections.abc import Callable
from itertools import count

import numpy as np
import torch

from classifier.bert.encoder import Encoder
from classifier.lessons import Lesson, labels
from classifier.mlp_training import PAPER, fit_mlp
from classifier.model import Model
from classifier.parsing import Mail
from classifier.progress import Progress
from classifier.scale import Scale
from classifier.thresholds import Thresholds
from classifier.wording import wording

THRESHOLDS = Thresholds(0.5, 0.5)


def classic_mlp(lessons: list[Lesson]) -> Callable[[Mail], float]:
    return Model(fit_mlp(lessons, np.ones(len(lessons)), PAPER), Scale(1, 0, THRESHOLDS), usual_dilution=np.inf).score


def classic_bert(lessons: list[Lesson], encoder: Encoder, progress: Progress) -> Callable[[Mail], float]:
    from classifier.bert import network, tuning  # transformers takes seconds to import

    classifier = tuning.Classifier(network.Network(encoder.name), tuning.PAPER)
    steps, total = count(1), tuning.PAPER.steps_for(len(lessons))
    tokens = [lesson.tokens for lesson in lessons if lesson.tokens]
    classifier.fit(tokens, labels(lessons), lambda loss: progress("Fine-tuning BERT", next(steps), total))

    @torch.no_grad()
    def score(mail: Mail) -> float:
        return float(classifier([encoder.tokens(wording(mail))]).double().sigmoid())

    return score
