"""What a pair of thresholds does to a user's own mail. It reads stored scores, and runs no model."""

import math
from datetime import datetime, timedelta
from typing import Any, NamedTuple

import numpy as np
from django.db.models import Q, QuerySet
from django.utils import timezone

from classifier.figures import Scores
from classifier.judging import MODEL_STAGES
from classifier.thresholds import Outcome, Thresholds
from spamweb.accounts.models import User
from spamweb.corpus import searching
from spamweb.corpus.models import Label, Message
from spamweb.filtering.models import Verdict
from spamweb.training import versions

RECENT, MOST_RECENT = timedelta(days=30), 10_000  # recent mail is what is within both
_Z = 1.96  # for 95% confidence


class Share(NamedTuple):
    some: int
    of: int

    @property
    def rate(self) -> float:
        return self.some / self.of if self.of else 0

    @property
    def interval(self) -> tuple[float, float]:
        """Wilson's, which stays honest at a count of 0."""
        middle = self.some + _Z**2 / 2
        reach = _Z * math.sqrt(self.some * (1 - self.rate) + _Z**2 / 4)
        return max(middle - reach, 0) / (self.of + _Z**2), min((middle + reach) / (self.of + _Z**2), 1)


class Effect(NamedTuple):
    """Messages by outcome."""

    ham: dict[str, int]
    spam: dict[str, int]

    @property
    def lost(self) -> Share:
        return Share(self.ham[Outcome.JUNK], sum(self.ham.values()))

    @property
    def missed(self) -> Share:
        return Share(self.spam[Outcome.INBOX], sum(self.spam.values()))

    @property
    def held(self) -> Share:
        return Share(self.ham[Outcome.QUARANTINE] + self.spam[Outcome.QUARANTINE], self.lost.of + self.missed.of)


class Change(NamedTuple):
    message: Message
    score: float
    before: Outcome
    after: Outcome


class Month(NamedTuple):
    since: datetime
    until: datetime
    scores: Scores
    untested: int  # messages of that time without a label, and so without a held-out score


def effect(scores: Scores, thresholds: Thresholds) -> Effect:
    def by_outcome(side: list[float]) -> dict[str, int]:
        bands = np.searchsorted([thresholds.quarantine, thresholds.junk], side)
        return dict(zip(map(str, Outcome), np.bincount(bands, minlength=3).tolist(), strict=True))

    return Effect(by_outcome(scores.ham), by_outcome(scores.spam))


def recent_since(user: User) -> datetime:
    times = Verdict.objects.filter(user=user).order_by("-given_at").values_list("given_at", flat=True)
    return _start(times, timezone.now())


def recent(user: User) -> QuerySet[Verdict]:
    """Naming every outcome lets the database use the index that holds most of each row."""
    return Verdict.objects.filter(user=user, outcome__in=list(Outcome), given_at__gte=recent_since(user))


def by_the_model(user: User) -> QuerySet[Verdict]:
    """The recent verdicts that thresholds had a say in."""
    return recent(user).filter(decided_by__in=MODEL_STAGES)


def changes(user: User, scores: Scores, old: Thresholds, new: Thresholds, most: int) -> tuple[int, list[Change]]:
    """How many past messages the two pairs treat differently, and the last of them to be stored."""
    spans = [sorted(pair) for pair in ((old.quarantine, new.quarantine), (old.junk, new.junk)) if pair[0] != pair[1]]
    if not spans:
        return 0, []
    between = Q(*(Q(score__gt=low, score__lte=high) for low, high in spans), _connector=Q.OR)
    found = dict(by_the_model(user).filter(between).values_list("pk", "score"))
    ids, values = np.array(scores.ham_ids + scores.spam_ids), np.array(scores.ham + scores.spam)
    if len(ids):
        inside = np.any([(values > low) & (values <= high) for low, high in spans], axis=0)
        found |= zip(ids[inside].tolist(), values[inside].tolist(), strict=True)
    listed = [(message, found[message.pk]) for message in searching.by_id(user, sorted(found, reverse=True)[:most])]
    return len(found), [Change(message, score, old.outcome(score), new.outcome(score)) for message, score in listed]


def last_month(user: User, scores: Scores) -> Month:
    """Held-out scores under today's labels. The month ends with the newest labelled mail, which may be old."""
    received = searching.received(user)
    newest = received.filter(label__isnull=False).values_list("received_at", flat=True)
    until = newest.first() or timezone.now()
    since = _start(received.filter(received_at__lte=until).values_list("received_at", flat=True), until)
    month = received.filter(received_at__gte=since)
    ids = dict(zip(scores.ham_ids + scores.spam_ids, scores.ham + scores.spam, strict=True))
    tested = Scores([], [])
    for pk, is_spam in month.filter(label__isnull=False).values_list("pk", "label__is_spam"):
        if pk in ids:
            (tested.spam if is_spam else tested.ham).append(ids[pk])
            (tested.spam_ids if is_spam else tested.ham_ids).append(pk)
    return Month(since, until, tested, month.count() - len(tested.ham) - len(tested.spam))


def doubted(user: User, most: int) -> dict[int, float]:
    """The scores of mail that looks more like the other class, worst first. The user's own word is not doubted."""
    live = versions.live(user)
    scores = versions.held_out(live.version) if live else Scores([], [])
    wrong = [(score, pk, False, score) for pk, score in zip(scores.ham_ids, scores.ham, strict=False) if score > 0.5]
    wrong += [(1 - low, pk, True, low) for pk, low in zip(scores.spam_ids, scores.spam, strict=False) if low < 0.5]
    worst = sorted(wrong, reverse=True)[: most + 500]
    weak = Label.objects.filter(pk__in=[pk for _, pk, *_ in worst]).exclude(source=Label.Source.DECISION)
    standing = set(weak.values_list("pk", "is_spam", "user", "set_aside"))
    return dict([(pk, score) for _, pk, is_spam, score in worst if (pk, is_spam, user.pk, False) in standing][:most])


def _start(newest_first: QuerySet[Any, datetime], until: datetime) -> datetime:
    return max([until - RECENT, *newest_first[MOST_RECENT - 1 : MOST_RECENT]])
