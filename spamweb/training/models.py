from django.db import models
from django.utils import timezone

from classifier.figures import Scores
from classifier.thresholds import Thresholds
from spamweb.accounts.models import User


class ModelVersion(models.Model):
    """The result of one training. It never changes."""

    user = models.ForeignKey(User, models.CASCADE, db_index=False, related_name="versions")
    number = models.PositiveIntegerField()
    created_at = models.DateTimeField(default=timezone.now)
    quarantine_above = models.FloatField()
    junk_above = models.FloatField()
    figures = models.JSONField()  # on held-out mail, at these thresholds

    class Meta:
        constraints = [models.UniqueConstraint(fields=["user", "number"], name="versions_count_per_user")]

    @property
    def thresholds(self) -> Thresholds:
        return Thresholds(self.quarantine_above, self.junk_above)


class Artifact(models.Model):
    """A version's bulk. It lives in the database so that every host has it, and goes when the version is pruned."""

    version = models.OneToOneField(ModelVersion, models.CASCADE, primary_key=True)
    weights = models.BinaryField()
    held_out = models.JSONField()

    @property
    def scores(self) -> Scores:
        return Scores(**self.held_out)


class LiveModel(models.Model):
    """The pointer to the version that scores a user's mail."""

    user = models.OneToOneField(User, models.CASCADE, primary_key=True, related_name="live")
    version = models.ForeignKey(ModelVersion, models.RESTRICT, related_name="+")
    pinned_at = models.DateTimeField(null=True)  # set by a rollback; no retrain moves a pinned pointer
