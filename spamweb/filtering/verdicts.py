"""Judging a user's mail with their live model, rules and decisions."""

from collections.abc import Container, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Self

from classifier.judging import Judge, Judgement
from classifier.parsing import Mail
from classifier.rules import Rules
from spamweb.accounts.models import User
from spamweb.corpus import labels, stamps
from spamweb.corpus.models import Message
from spamweb.filtering import corrections, rules, thresholds
from spamweb.filtering.acquaintances import acquaintances, tie
from spamweb.filtering.models import Pause, Verdict
from spamweb.training import versions
from spamweb.training.models import ModelVersion

_STORED = ("outcome", "score", "decided_by", "reasons")


@dataclass(frozen=True)
class Known:
    """What a user has said of particular messages and people."""

    decisions: dict[str, bool]
    acquaintances: Container[tuple[str, str]]

    @classmethod
    def of(cls, user: User, mails: Sequence[Mail] | None = None) -> Self:
        """As far as it bears on these messages, or all of it."""
        digests = None if mails is None else [mail.digest for mail in mails]
        return cls(labels.decisions(user, digests), acquaintances(user, mails))


@dataclass(frozen=True)
class Filter:
    """A user's filter as it stands at one moment."""

    user: User
    version: ModelVersion
    judge: Judge
    paused: bool = False  # verdicts may be given, but no mail is to be moved or marked

    @classmethod
    def of(cls, user: User, *, with_bert: bool = True, explains: bool = True) -> Self | None:
        """None until the user has a model."""
        live = versions.live(user)
        if live is None:
            return None
        model = versions.load(live.version, with_bert=with_bert)
        cut_offs = thresholds.own(user) or model.thresholds
        memory, is_digest = corrections.memory(user), partial(stamps.is_ours, user)
        judge = Judge(model, cut_offs, Rules(rules.plain(user)), memory, explains, is_digest)
        return cls(user, live.version, judge, is_paused(user))

    def check(self, mails: Sequence[Mail], known: Known | None = None) -> list[Judgement]:
        """With `known`, it makes no query."""
        known = known or Known.of(self.user, mails)
        return [self.judge(mail, known.decisions.get(mail.digest), tie(mail, known.acquaintances)) for mail in mails]

    def record(self, judged: dict[Message, Judgement]) -> None:
        save([self.verdict(message, judgement) for message, judgement in judged.items()])

    def verdict(self, message: Message, judgement: Judgement, *, by_server: bool = False) -> Verdict:
        stored = {name: getattr(judgement, name) for name in _STORED}
        rule_id = judgement.rule.id if judgement.rule else None
        return Verdict(
            message=message, user=self.user, version=self.version, rule_id=rule_id, by_server=by_server, **stored
        )


def save(verdicts: Sequence[Verdict]) -> None:
    """Of any users. A message that is judged again counts only once as a rule's hit."""
    rows = {verdict.pk: verdict for verdict in verdicts if verdict.decided_by != "digest"}
    hits = {(pk, row.rule_id) for pk, row in rows.items() if row.rule_id}
    hits -= set(Verdict.objects.filter(pk__in=[pk for pk, _ in hits]).values_list("pk", "rule_id"))
    rules.count_hits(rule_id for _, rule_id in hits)
    Verdict.objects.bulk_create(
        rows.values(),
        update_conflicts=True,
        unique_fields=["message"],
        update_fields=["version", "given_at", "rule_id", *_STORED],
    )


def is_paused(user: User) -> bool:
    return not user.is_active or Pause.objects.filter(user=user).exists()
