"""Counts over time, by the days of the current time zone."""

from collections import Counter
from datetime import date, datetime, time, timedelta

from django.db.models import Count
from django.utils import timezone

from classifier.thresholds import Outcome
from spamweb.accounts.models import User
from spamweb.filtering import receipts
from spamweb.filtering.models import Receipt, Verdict

DAYS = 30


def midnight(day: date) -> datetime:
    return timezone.make_aware(datetime.combine(day, time()))


def verdicts_by_day(user: User) -> dict[date, Counter[str]]:
    """A query a day reads an index alone. Grouping by day would convert and sort every row."""
    mine = Verdict.objects.filter(user=user, outcome__in=list(Outcome))
    by_outcome = mine.values_list("outcome").annotate(count=Count("*"))
    return {
        day: Counter(dict(by_outcome.filter(given_at__gte=midnight(day), given_at__lt=midnight(day + timedelta(1)))))
        for day in _days()
    }


def corrections_by_day(user: User) -> dict[date, Counter[str]]:
    """Messages "released" and "reported", here or in a mail app."""
    found = {day: Counter[str]() for day in _days()}
    standing = Receipt.objects.filter(user=user, made_at__gte=midnight(min(found)), undone_at=None)
    teaching = standing.filter(kind__in=receipts.SAYS_GOOD + receipts.SAYS_SPAM)
    for made_at, kind, count in teaching.values_list("made_at", "kind", "count"):
        if (day := timezone.localdate(made_at)) in found:
            found[day]["reported" if kind in receipts.SAYS_SPAM else "released"] += count
    return found


def _days() -> list[date]:
    today = timezone.localdate()
    return [today - timedelta(ago) for ago in reversed(range(DAYS))]
