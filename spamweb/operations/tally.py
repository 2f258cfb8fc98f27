"""Counts in memory, which the heartbeat adds to the site's totals."""

import math
import threading
from bisect import bisect_left
from collections import defaultdict

from django.db import transaction
from django.db.models import F

from spamweb.operations.models import Count

SECONDS = (0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 1.0, 5.0, math.inf)

_counts: defaultdict[tuple[str, str], float] = defaultdict(float)
_lock = threading.Lock()


def add(metric: str, label: str, amount: float = 1) -> None:
    with _lock:
        _counts[metric, label] += amount


def time_spamd(seconds: float) -> None:
    add("spamd_seconds", str(SECONDS[bisect_left(SECONDS, seconds)]))
    add("spamd_seconds", "sum", seconds)


def save() -> None:
    with _lock:
        counts = sorted(_counts.items())  # one order for all, so that two processes cannot deadlock
    if not counts:
        return
    with transaction.atomic():
        Count.objects.bulk_create([Count(metric=key[0], label=key[1]) for key, _ in counts], ignore_conflicts=True)
        for (metric, label), amount in counts:
            Count.objects.filter(metric=metric, label=label).update(value=F("value") + amount)
    with _lock:
        for key, amount in counts:
            _counts[key] -= amount
            if not _counts[key]:
                del _counts[key]
