from django.db import models
from django.utils import timezone

from classifier.figures import Scores
from classifier.thresholds import Thresholds
from spamweb.accounts.models import User
from spamweb.corpus.models import Message
from spamweb.training import encoder
from spamweb.training.reports import Rates


class ModelVersion(models.Model):
    """The result of one training. It never changes."""

    class Stages(models.TextChoices):
        MLP = "mlp", "MLP"
        BERT = "bert", "MLP + BERT"
        TUNED = "tuned", "MLP + tuned BERT"

    user = models.ForeignKey(User, models.CASCADE, db_index=False, related_name="versions")
    number = models.PositiveIntegerField()
    created_at = models.DateTimeField(default=timezone.now)
    quarantine_above = models.FloatField()
    junk_above = models.FloatField()
    figures = models.JSONField()  # on held-out mail, at these thresholds
    roc = models.JSONField(default=list)  # pairs of the shares of good mail and of spam above a score
    stages = models.CharField(max_length=16, choices=Stages)
    encoder = models.CharField(max_length=16, blank=True)  # the fingerprint
    without_bert = models.TextField(blank=True)  # why the encoder was not to be had
    details = models.JSONField(default=dict)  # the MLP's figures alone, and the labels that looked wrong
    objection = models.TextField(blank=True)  # the gate's reason for keeping it from going live

    class Meta:
        constraints = [models.UniqueConstraint(fields=["user", "number"], name="versions_count_per_user")]

    @property
    def thresholds(self) -> Thresholds:
        return Thresholds(self.quarantine_above, self.junk_above)

    @property
    def rates(self) -> Rates:
        """Where held mail counts as flagged."""
        return Rates.of(self.figures, held_counts=True)

    @property
    def junk_rates(self) -> Rates:
        return Rates.of(self.figures, held_counts=False)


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

    @property
    def refused(self) -> bool:
        """Whether the gate has kept the newest version out."""
        newest = ModelVersion.objects.filter(user=self.user_id).only("objection").latest("number")
        return bool(newest.objection) and newest.pk != self.version_id

    @property
    def without_bert(self) -> str:
        """Why the MLP filters alone, or "" if it does not."""
        if self.version.stages == ModelVersion.Stages.MLP:
            return self.version.without_bert or "This version was trained without BERT."
        return "" if self.version.encoder == encoder.fingerprint() else "The encoder has changed since this version."


class Trace(models.Model):
    """What a training worked out about a message, so that the next need not."""

    message = models.OneToOneField(Message, models.CASCADE, primary_key=True)
    sketch = models.BinaryField()
    encoder = models.CharField(max_length=16, blank=True)  # the fingerprint
    embedding = models.BinaryField(default=b"")


class Tuning(models.Model):
    """A user's fine-tuning: the latest attempt, and the result of the latest that finished."""

    user = models.OneToOneField(User, models.CASCADE, primary_key=True)
    started_at = models.DateTimeField()
    losses = models.JSONField(default=list)
    finished_at = models.DateTimeField(null=True)
    encoder = models.CharField(max_length=16, blank=True)
    adapter = models.BinaryField(default=b"")
    # By message id. Each is from an adapter that had not seen the message, which no retrain could work out again.
    margins = models.JSONField(default=dict)
