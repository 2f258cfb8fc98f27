"""The verdict on a message. Every entry point comes through here."""

from dataclasses import dataclass, field
from typing import NamedTuple

from classifier.model import Model
from classifier.parsing import Mail
from classifier.rules import Action, Rules, matching_pattern
from classifier.thresholds import Outcome, Thresholds


class Judgement(NamedTuple):
    outcome: Outcome
    score: float  # the model's, even where something else decided
    decided_by: str  # "you", "rule" or "model"
    reasons: list[str]


@dataclass(frozen=True)
class Judge:
    model: Model
    thresholds: Thresholds
    rules: Rules = field(default_factory=dict)

    def __call__(self, mail: Mail, reported: bool | None = None) -> Judgement:
        """`reported` is the user's own decision on this very message, if there is one."""
        score = self.model.score(mail)
        if reported is not None:
            outcome, verb = (Outcome.JUNK, "reported") if reported else (Outcome.INBOX, "released")
            return Judgement(outcome, score, "you", [f"You {verb} this message."])
        if pattern := matching_pattern(self.rules, mail.sender):
            outcome, verb = (Outcome.JUNK, "block") if self.rules[pattern] == Action.BLOCK else (Outcome.INBOX, "allow")
            return Judgement(outcome, score, "rule", [f"You {verb} mail from {pattern}."])
        outcome = self.thresholds.outcome(score)
        place = {
            Outcome.INBOX: "below your quarantine threshold",
            Outcome.QUARANTINE: "between your two thresholds",
            Outcome.JUNK: "above your junk threshold",
        }[outcome]
        return Judgement(outcome, score, "model", [f"Its score is {place}."])
