"""A user's trained filter: the MLP, and BERT for the mail that the MLP is unsure of."""

from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np

from classifier.bert.encoder import Encoder
from classifier.bert.heads import Head, Tuned
from classifier.features import Features, extract
from classifier.mlp import Mlp
from classifier.parsing import Mail
from classifier.scale import Scale
from classifier.thresholds import Thresholds
from classifier.wording import Wording, wording

SURE_LOGIT = 7.0  # odds of about a thousand to one. A narrower band is quicker, but ranks worse when mail drifts


def undiluted(margin: float, dilution: float, usual: float) -> float:
    """Good words appended to a pitch pull its margin down. That is undone, and more, as honest mail seldom does it."""
    return margin + 1.5 * max(dilution - usual, 0)


@dataclass(frozen=True)
class Blend:
    """When BERT is asked, and how its answer joins the MLP's."""

    encoder: str  # the fingerprint of the one that the heads were trained on
    novel_above: float
    weights: list[float]  # of the head, and of the tuned encoder if there is one
    stand_in: list[float]  # BERT's usual answer as a line in the MLP's margin, so that unasked mail shares the scale

    def asks(self, mlp_logit: float, novelty: float) -> bool:
        return abs(mlp_logit) < SURE_LOGIT or novelty > self.novel_above

    def unasked(self, mlp_margin: float) -> float:
        return self.stand_in[0] * mlp_margin + self.stand_in[1]


@dataclass(frozen=True)
class BertStage:
    blend: Blend
    scale: Scale
    head: Head
    tuned: Tuned | None


class Assessment(NamedTuple):
    score: float
    bert_pull: float | None  # what BERT added to the margin, if it was asked
    wording: Wording
    features: Features


@dataclass(frozen=True)
class Model:
    mlp: Mlp
    scale: Scale  # of the MLP alone
    usual_dilution: float
    bert: BertStage | None = None
    encoder: Encoder | None = None  # shared, and not stored with the model

    def using(self, encoder: Encoder | None) -> Self:
        """Without the encoder that it was trained on, the MLP filters alone."""
        fits = self.bert and encoder and self.bert.blend.encoder == encoder.fingerprint
        return replace(self, encoder=encoder) if fits else replace(self, bert=None, encoder=None)

    @property
    def thresholds(self) -> Thresholds:
        return (self.bert or self).scale.thresholds

    def score(self, mail: Mail) -> float:
        return self.assess(mail).score

    def assess(self, mail: Mail) -> Assessment:
        words = wording(mail)
        features = extract(mail, words)
        reading = self.mlp.read(features)
        margin = undiluted(reading.margin, reading.dilution, self.usual_dilution)
        if self.bert is None:
            return Assessment(self.scale.score(margin), None, words, features)
        blend = self.bert.blend
        if not blend.asks(self.scale.logit(margin), reading.novelty):
            return Assessment(self.bert.scale.score(margin + blend.unasked(margin)), None, words, features)
        assert self.encoder, "call using() on a stored model"
        states = self.encoder.states(self.encoder.tokens(words))
        answers = [float(self.bert.head.margins(self.encoder.embed(states)[None])[0])]
        if self.bert.tuned:
            answers.append(self.bert.tuned.margin(self.encoder, states))
        pull = float(np.dot(blend.weights, answers))
        return Assessment(self.bert.scale.score(margin + pull), pull, words, features)
