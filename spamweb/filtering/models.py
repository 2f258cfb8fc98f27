from django.db import models
from django.utils import timezone
from django.utils.text import Truncator

from classifier import rules
from classifier.thresholds import Outcome
from spamweb.accounts.models import User
from spamweb.corpus.models import Message
from spamweb.training.models import ModelVersion

_OUTCOMES = [(outcome.value, outcome.title()) for outcome in Outcome]


class Rule(models.Model):
    user = models.ForeignKey(User, models.CASCADE, db_index=False)
    action = models.CharField(max_length=16, choices=[(action.value, action.title()) for action in rules.Action])
    kind = models.CharField(max_length=16, choices=[(kind.value, kind.title()) for kind in rules.Kind])
    pattern = models.CharField(max_length=rules.MAX_PATTERN_CHARS)
    position = models.PositiveIntegerField(default=0)  # from 0, without gaps
    hits = models.PositiveIntegerField(default=0)
    last_hit_at = models.DateTimeField(null=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["user", "kind", "pattern"], name="one_rule_per_pattern")]

    @property
    def plain(self) -> rules.Rule:
        return rules.Rule(rules.Action(self.action), rules.Kind(self.kind), self.pattern, self.pk)


class Pause(models.Model):
    """While a user has one, spamweb moves none of their mail by itself."""

    user = models.OneToOneField(User, models.CASCADE, primary_key=True)
    since = models.DateTimeField(default=timezone.now)


class OwnThresholds(models.Model):
    """A user's choice. Without one, the live model's suggestion applies."""

    user = models.OneToOneField(User, models.CASCADE, primary_key=True)
    preset = models.CharField(max_length=16, blank=True)  # if set, it stands in for the numbers and follows retrains
    quarantine_above = models.FloatField(default=0)
    junk_above = models.FloatField(default=0)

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
    outcome = models.CharField(max_length=16, choices=_OUTCOMES)
    decided_by = models.CharField(max_length=16)
    reasons = models.JSONField()
    given_at = models.DateTimeField(default=timezone.now)
    rule_id = models.BigIntegerField(null=True)  # of the one that matched, which may since have been removed
    by_server = models.BooleanField(default=False)  # a mail server asked, and did the filing itself

    class Meta:
        indexes = [
            # The later columns let the charts count from the index alone.
            models.Index(
                fields=["user", "outcome", "given_at", "by_server", "decided_by", "score", "message"],
                name="verdicts_by_outcome",
            ),
            models.Index(fields=["user", "-given_at"], name="newest_verdicts"),
        ]


class SecondOpinion(models.Model):
    """What the filter made of a message that the provider had already put in Junk."""

    message = models.OneToOneField(Message, models.CASCADE, primary_key=True)
    user = models.ForeignKey(User, models.CASCADE, db_index=False)
    score = models.FloatField()
    outcome = models.CharField(max_length=16, choices=_OUTCOMES)
    reasons = models.JSONField()
    given_at = models.DateTimeField(default=timezone.now)

    class Meta:
        indexes = [models.Index(fields=["user", "given_at", "outcome", "message"], name="second_opinions_by_time")]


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


class Receipt(models.Model):
    """Something that a user did, with what it takes to undo it."""

    class Kind(models.TextChoices):
        """Each label says what happened, given the mail that it happened to."""

        RELEASE = "release", "Released {}"
        REPORT = "report", "Reported {} as spam"
        MARK_GOOD = "mark_good", "Labelled {} as good mail"
        MARK_SPAM = "mark_spam", "Labelled {} as spam"
        DRAG_GOOD = "drag_good", "Released {} in your mail app"
        DRAG_SPAM = "drag_spam", "Reported {} in your mail app"
        SET_ASIDE = "set_aside", "Left {} out of training"
        RESORT = "resort", "Applied your thresholds to {}"
        SETTING = "setting", ""

    user = models.ForeignKey(User, models.CASCADE, db_index=False)
    kind = models.CharField(max_length=16, choices=Kind)
    count = models.PositiveIntegerField(default=0)  # of messages
    message = models.ForeignKey(Message, models.SET_NULL, null=True, related_name="+")  # where there is just one
    note = models.TextField(blank=True)
    before = models.JSONField(default=dict)  # of the "rules" and "thresholds" that it changed
    made_at = models.DateTimeField(default=timezone.now)
    undone_at = models.DateTimeField(null=True)

    class Meta:
        indexes = [models.Index(fields=["user", "-made_at"], name="newest_receipts")]

    def __str__(self) -> str:
        mail = f"{self.count:,} message{'s' * (self.count != 1)}"
        if self.message and self.message.subject:  # isolated, or right-to-left marks in it could reverse our words
            mail = f"“\u2068{Truncator(self.message.subject).chars(80)}\u2069”"
        return f"{self.get_kind_display().format(mail)}. {self.note}".strip() if self.count else self.note


class EarlierLabel(models.Model):
    """The label that a message had before a receipt's action. Without a source, it had none."""

    receipt = models.ForeignKey(Receipt, models.CASCADE, related_name="earlier_labels")
    message = models.ForeignKey(Message, models.CASCADE, related_name="+")
    is_spam = models.BooleanField(default=False)
    source = models.PositiveSmallIntegerField(null=True)
    given_at = models.DateTimeField(default=timezone.now)
    set_aside = models.BooleanField(default=False)
    learned_in = models.PositiveIntegerField(null=True)
