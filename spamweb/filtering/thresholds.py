"""A user's two thresholds, and their effect on stored scores. Nothing here runs a model."""

from datetime import timedelta
from typing import NamedTuple

from django.utils import timezone

from classifier.figures import tally
from classifier.judging import MODEL_STAGES
from classifier.thresholds import Thresholds
from spamweb.accounts.models import User
from spamweb.filtering.models import OwnThresholds, Verdict
from spamweb.training import versions
from spamweb.training.models import ModelVersion

RECENT = timedelta(days=30)


class Effect(NamedTuple):
    """Messages by outcome."""

    ham: dict[str, int]  # held out of training
    spam: dict[str, int]
    recent: dict[str, int]  # new mail that the model decided


def own(user: User) -> Thresholds | None:
    row = OwnThresholds.objects.filter(user=user).first()
    return Thresholds(row.quarantine_above, row.junk_above) if row else None


def choose(user: User, thresholds: Thresholds) -> None:
    values = {"quarantine_above": thresholds.quarantine, "junk_above": thresholds.junk}
    OwnThresholds.objects.update_or_create(user=user, defaults=values)


def follow_the_model(user: User) -> None:
    OwnThresholds.objects.filter(user=user).delete()


def effect(version: ModelVersion, thresholds: Thresholds) -> Effect:
    held_out = versions.held_out(version)
    recent = Verdict.objects.filter(
        user=version.user_id, decided_by__in=MODEL_STAGES, given_at__gte=timezone.now() - RECENT
    )
    return Effect(
        tally(held_out.ham, thresholds),
        tally(held_out.spam, thresholds),
        tally(recent.values_list("score", flat=True), thresholds),
    )
