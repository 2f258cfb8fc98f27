"""Judging a user's mail with their live model, rules and decisions."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

from classifier.judging import Judge, Judgement
from classifier.parsing import Mail
from classifier.rules import Action
from spamweb.accounts.models import User
from spamweb.corpus import labels
from spamweb.corpus.models import Message
from spamweb.filtering import corrections, thresholds
from spamweb.filtering.acquaintances import ties
from spamweb.filtering.models import Rule, Verdict
from spamweb.training import versions
from spamweb.training.models import ModelVersion


@dataclass(frozen=True)
class Filter:
    """A user's filter as it stands at one moment."""

    user: User
    version: ModelVersion
    judge: Judge

    @classmethod
    def of(cls, user: User, *, with_bert: bool = True, explains: bool = True) -> Self | None:
        """None until the user has a model."""
        live = versions.live(user)
        if live is None:
            return None
        rules = {rule.pattern: Action(rule.action) for rule in Rule.objects.filter(user=user)}
        model = versions.load(live.version, with_bert=with_bert)
        judge = Judge(model, thresholds.own(user) or model.thresholds, rules, corrections.memory(user), explains)
        return cls(user, live.version, judge)

    def check(self, mails: Sequence[Mail]) -> list[Judgement]:
        reported = labels.decisions(self.user, [mail.digest for mail in mails])
        tied = zip(mails, ties(self.user, mails), strict=True)
        return [self.judge(mail, reported.get(mail.digest), tie) for mail, tie in tied]

    def record(self, judged: dict[Message, Judgement]) -> None:
        Verdict.objects.bulk_create(
            [
                Verdict(message=message, user=self.user, version=self.version, **judgement._asdict())
                for message, judgement in judged.items()
            ],
            update_conflicts=True,
            unique_fields=["message"],
            update_fields=["version", "given_at", *Judgement._fields],
        )
