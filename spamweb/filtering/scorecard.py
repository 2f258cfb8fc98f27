"""spamweb against the provider's filter, on the mail that both have judged."""

from collections import Counter
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from django.db.models import Count, QuerySet

from classifier.thresholds import Outcome
from spamweb.accounts.models import User
from spamweb.filtering.effects import recent, recent_since
from spamweb.filtering.models import SecondOpinion


@dataclass
class Scorecard:
    """Each filter's counts, by keys such as `spam_junk`."""

    since: datetime
    provider: Counter[str] = field(default_factory=Counter)
    ours: Counter[str] = field(default_factory=Counter)
    total: int = 0

    def add(self, theirs: Outcome, ours: Outcome, is_spam: bool | None, count: int) -> None:
        """Without a label, mail is what both took it for. Where they differ, neither is given the point."""
        self.total += count
        if is_spam is None and (theirs == Outcome.INBOX) != (ours == Outcome.INBOX):
            (self.ours if theirs == Outcome.INBOX else self.provider)["alone"] += count
            return
        kind = "spam" if (theirs == Outcome.JUNK if is_spam is None else is_spam) else "ham"
        self.provider[f"{kind}_{theirs}"] += count
        self.ours[f"{kind}_{ours}"] += count


def scorecard(user: User) -> Scorecard:
    card = Scorecard(recent_since(user))
    junked = SecondOpinion.objects.filter(user=user, given_at__gte=card.since)
    passed = recent(user).filter(by_server=False)
    for theirs, rows in ((Outcome.JUNK, junked), (Outcome.INBOX, passed.exclude(pk__in=junked.values("pk")))):
        for ours, is_spam, count in _grouped(rows):
            card.add(theirs, Outcome(ours), is_spam, count)
    return card


def _grouped(rows: QuerySet[Any]) -> list[tuple[str, bool | None, int]]:
    return list(rows.values_list("outcome", "message__label__is_spam").annotate(count=Count("*")))
