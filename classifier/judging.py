"""The verdict on a message. Every entry point comes through here."""

from collections.abc import Callable
from dataclasses import dataclass, field
from enum import Enum
from typing import NamedTuple

from classifier.authentication import authentication
from classifier.memory import Memory
from classifier.model import Assessment, Model
from classifier.parsing import Mail
from classifier.reasons import evidence
from classifier.rules import Action, Rule, Rules
from classifier.thresholds import Outcome, Thresholds

MODEL_STAGES = ("mlp", "bert")

_RULED = {Action.ALLOW: Outcome.INBOX, Action.HOLD: Outcome.QUARANTINE, Action.BLOCK: Outcome.JUNK}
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
    decided_by: str  # "you", "rule", "correction", "sender", "limit", "digest", "mlp" or "bert"
    reasons: list[str]
    rule: Rule | None = None  # the one that matched


@dataclass(frozen=True)
class Judge:
    model: Model
    thresholds: Thresholds
    rules: Rules = field(default_factory=Rules)
    memory: Memory = field(default_factory=Memory)
    explains: bool = True  # name the weightiest phrases and headers, which takes as long as the MLP itself
    is_digest: Callable[[Mail], bool] = lambda mail: False

    def __call__(self, mail: Mail, reported: bool | None = None, tie: Tie | None = None) -> Judgement:
        """`reported` is the user's own decision on this very message, if there is one."""
        if self.is_digest(mail):
            return Judgement(Outcome.INBOX, 0.0, "digest", ["It is your digest of held mail."])
        assessment = self.model.assess(mail)
        score = assessment.score
        if reported is not None:
            outcome, verb = (Outcome.JUNK, "reported") if reported else (Outcome.INBOX, "released")
            return Judgement(outcome, score, "you", [f"You {verb} this message."])

        rule = self.rules.first(mail)
        allows_sender = rule and rule.action == Action.ALLOW and rule.names_a_sender
        proof = authentication(mail) if allows_sender or tie else None
        if rule and not (allows_sender and proof and not proof.passed):
            return Judgement(_RULED[rule.action], score, "rule", [f"You {rule}."], rule)

        if recalled := self.memory.recall(mail, assessment.wording):
            judgement = Judgement(recalled[0], score, "correction", [recalled[1]])
        else:
            judgement = self._by_score(mail, assessment)
        if judgement.outcome == Outcome.INBOX or not (rule or tie):
            return judgement._replace(rule=rule)

        # From can be forged, so only a proven correspondent goes all the way to the inbox.
        trust = f"You {rule}" if rule or not tie else tie.value
        if tie == Tie.CORRESPONDENT and proof and proof.passed and not recalled:
            return Judgement(Outcome.INBOX, score, "sender", [f"{trust}, and your mail server confirms the address."])
        doubt = "anyone who has seen it can do that" if not rule and tie == Tie.THREAD else ""
        doubt = doubt or ("it is suspect" if proof and proof.passed else "your mail server did not confirm the address")
        reasons = [f"{trust}, but {doubt}, so it is held.", *judgement.reasons]
        return Judgement(Outcome.QUARANTINE, score, "rule" if rule else "sender", reasons, rule)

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
