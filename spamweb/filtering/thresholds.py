"""A user's two thresholds: their own numbers, a preset, or the live model's suggestion."""

import math
from enum import StrEnum
from typing import Any

from django.db import transaction

from classifier.thresholds import Thresholds
from spamweb.accounts.models import User
from spamweb.filtering.models import OwnThresholds, Receipt
from spamweb.training import versions


class Preset(StrEnum):
    CAUTIOUS = "cautious"
    BALANCED = "balanced"
    STRICT = "strict"

    def around(self, suggested: Thresholds) -> Thresholds:
        """A preset is a distance from the model's suggestion, so it stays apt as the model changes."""
        if self == Preset.BALANCED:
            return suggested
        hold, junk = _SHIFTS[self]
        junk_above = max(_shifted(suggested.junk, junk), min(suggested.junk, 0.6))
        return Thresholds(min(_shifted(suggested.quarantine, hold), junk_above), junk_above)


_SHIFTS = {Preset.CAUTIOUS: (1.0, 1.5), Preset.STRICT: (-1.5, -1.0)}  # in log-odds


def own(user: User) -> Thresholds | None:
    """None where the model's suggestion applies."""
    row = OwnThresholds.objects.filter(user=user).first()
    if row and row.preset:
        live = versions.live(user)
        return Preset(row.preset).around(live.version.thresholds) if live else None
    return Thresholds(row.quarantine_above, row.junk_above) if row else None


def current(user: User) -> Thresholds | None:
    """None until the user has a model, or numbers of their own."""
    return own(user) or (live.version.thresholds if (live := versions.live(user)) else None)


def preset_of(user: User) -> Preset | None:
    """None where the user has set numbers."""
    name = OwnThresholds.objects.filter(user=user).values_list("preset", flat=True).first()
    return Preset.BALANCED if name is None else Preset(name) if name else None


def choose(user: User, thresholds: Thresholds) -> Receipt:
    note = (
        f"New mail is now held above {100 * thresholds.quarantine:.6g}% and junked above {100 * thresholds.junk:.6g}%."
    )
    return _change(user, {"quarantine_above": thresholds.quarantine, "junk_above": thresholds.junk}, note)


def choose_preset(user: User, preset: Preset) -> Receipt:
    row = None if preset == Preset.BALANCED else {"preset": preset}
    return _change(user, row, f"Your thresholds are now {preset}, and follow each new model.")


def restore(user: User, row: dict[str, Any] | None) -> None:
    OwnThresholds.objects.filter(user=user).delete()
    if row:
        OwnThresholds.objects.create(user=user, **row)
    user.touch()


@transaction.atomic
def _change(user: User, row: dict[str, Any] | None, note: str) -> Receipt:
    user.lock()
    before = OwnThresholds.objects.filter(user=user).values("preset", "quarantine_above", "junk_above").first()
    restore(user, row)
    return Receipt.objects.create(user=user, kind=Receipt.Kind.SETTING, note=note, before={"thresholds": before})


def _shifted(score: float, log_odds: float) -> float:
    weight = score * math.exp(log_odds)
    shifted = weight / (weight + 1 - score)
    return round(shifted, 3 if 0.02 < shifted < 0.98 else 5)
