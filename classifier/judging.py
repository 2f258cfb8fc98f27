"""The verdict on a message. Every entry point comes through here."""

from dataclasses import dataclass, field
from enum import Enum
from typing import NamedTuple

from classifier.authentication import authentication
from classifier.memory import Memory
from classifier.model import Assessment, Model
from classifier.parsing import Mail
from classifier.reasons import evidence
from classifier.rules import Action, Rules, matching_pattern
from classifier.thresholds import Outcome, Thresholds

MODEL_STAGES = ("mlp", "bert")

_PLACES = {
    Outcome.INBOX: "below your quarantine threshold",
    Outcome.QUARANTINE: "between your two thresholds",
    Outcome.JUNK: "above your junk threshold",
}


class Tie(Enum):
    """How a message is tied to the user's sent mail."""

    CORRESPONDENT = "You have written to this sender"
    THREAD = "It answers a message of yours"


class Judgement(NamedTuple):
    outcome: Outcome
    score: float  # the model's, even where something else decided
    decided_by: str  # "you", "rule", "correction", "sender", "limit", "mlp" or "bert"
    reasons: list[str]


@dataclass(frozen=True)
class Judge:
    model: Model
    thresholds: Thresholds
    rules: Rules = field(default_factory=dict)
    memory: Memory = field(default_factory=Memory)
    explains: bool = True  # name the weightiest phrases and headers, which takes as long as the MLP itself

    def __call__(self, mail: Mail, reported: bool | None = None, tie: Tie | None = None) -> Judgement:
        """`reported` is the user's own decision on this very message, if there is one."""
        assessment = self.model.assess(mail)
        score = assessment.score
        if reported is not None:
            outcome, verb = (Outcome.JUNK, "reported") if reported else (Outcome.INBOX, "released")
            return Judgement(outcome, score, "you", [f"You {verb} this message."])

        pattern = matching_pattern(self.rules, mail.sender)
        if pattern and self.rules[pattern] == Action.BLOCK:
            return Judgement(Outcome.JUNK, score, "rule", [f"You block mail from {pattern}."])
        proof = authentication(mail) if pattern or tie else None
        if pattern and (proof is None or proof.passed):
            return Judgement(Outcome.INBOX, score, "rule", [f"You allow mail from {pattern}."])

        if recalled := self.memory.recall(mail, assessment.wording):
            judgement = Judgement(recalled[0], score, "correction", [recalled[1]])
        else:
            judgement = self._by_score(mail, assessment)
        if judgement.outcome == Outcome.INBOX or not (pattern or tie):
            return judgement

        # From can be forged, so only a proven correspondent goes all the way to the inbox.
        trust = f"You allow mail from {pattern}" if pattern or not tie else tie.value
        if tie == Tie.CORRESPONDENT and proof and proof.passed and not recalled:
            return Judgement(Outcome.INBOX, score, "sender", [f"{trust}, and your mail server confirms the address."])
        doubt = "anyone who has seen it can do that" if not pattern and tie == Tie.THREAD else ""
        doubt = doubt or ("it is suspect" if proof and proof.passed else "your mail server did not confirm the address")
        reasons = [f"{trust}, but {doubt}, so it is held.", *judgement.reasons]
        return Judgement(Outcome.QUARANTINE, score, "rule" if pattern else "sender", reasons)

    def _by_score(self, mail: Mail, assessment: Assessment) -> Judgement:
        outcome, pull = self.thresholds.outcome(assessment.score), assessment.bert_pull
        if pull is None:
            reasons = [f"The MLP decided alone: the score is {_PLACES[outcome]}."]
        else:
            leaning = "spam" if pull > 0 else "good mail"
            reasons = [f"The MLP was unsure, and BERT read it as {leaning}: the score is {_PLACES[outcome]}."]
        if mail.excess and outcome == Outcome.INBOX:
            reason = f"It could not be read in full ({mail.excess}), so it is held."
            return Judgement(Outcome.QUARANTINE, assessment.score, "limit", [reason])
        if self.explains:
            sides = {Outcome.INBOX: [False], Outcome.QUARANTINE: [True, False], Outcome.JUNK: [True]}[outcome]
            reasons += filter(None, (evidence(self.model.mlp, mail, assessment, for_spam=side) for side in sides))
        return Judgement(outcome, assessment.score, "mlp" if pull is None else "bert", reasons)
