from django.db import models
from django.utils import timezone

from classifier.rules import Action
from classifier.thresholds import Outcome
from spamweb.accounts.models import User
from spamweb.corpus.models import Message
from spamweb.training.models import ModelVersion


class Rule(models.Model):
    user = models.ForeignKey(User, models.CASCADE, db_index=False)
    action = models.CharField(max_length=16, choices=[(action.value, action.title()) for action in Action])
    pattern = models.CharField(max_length=320)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["user", "pattern"], name="one_rule_per_pattern")]


class OwnThresholds(models.Model):
    """A user's choice. Without one, the live model's suggestion applies."""

    user = models.OneToOneField(User, models.CASCADE, primary_key=True)
    quarantine_above = models.FloatField()
    junk_above = models.FloatField()

    class Meta:
        constraints = [
            models.CheckConstraint(
                condition=models.Q(quarantine_above__lte=models.F("junk_above")), name="quarantine_below_junk"
            )
        ]


class Verdict(models.Model):
    """What the filter made of a message when it last arrived."""

    message = models.OneToOneField(Message, models.CASCADE, primary_key=True)
    user = models.ForeignKey(User, models.CASCADE, db_index=False)
    version = models.ForeignKey(ModelVersion, models.RESTRICT, related_name="+")
    score = models.FloatField()
    outcome = models.CharField(max_length=16, choices=[(outcome.value, outcome.title()) for outcome in Outcome])
    decided_by = models.CharField(max_length=16)
    reasons = models.JSONField()
    given_at = models.DateTimeField(default=timezone.now)

    class Meta:
        indexes = [models.Index(fields=["user", "-given_at"], name="newest_verdicts")]


class Acquaintance(models.Model):
    """An address that the user has written to or from, or the id of a message that they sent."""

    class Kind(models.TextChoices):
        RECIPIENT = "recipient"
        OWN = "own"
        THREAD = "thread"

    user = models.ForeignKey(User, models.CASCADE, db_index=False)
    value = models.CharField(max_length=320)
    kind = models.CharField(max_length=16, choices=Kind)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["user", "value", "kind"], name="one_acquaintance_per_value")]


class Correction(models.Model):
    """How to know the near-duplicates of a released or reported message. Its label says which it was."""

    message = models.OneToOneField(Message, models.CASCADE, primary_key=True)
    user = models.ForeignKey(User, models.CASCADE, db_index=False)
    sketch = models.BinaryField()
    proven_sender = models.TextField(blank=True)
    made_at = models.DateTimeField(default=timezone.now)

    class Meta:
        indexes = [models.Index(fields=["user", "-made_at"], name="newest_corrections")]
