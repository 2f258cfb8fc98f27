import zlib

from django.db import models
from django.utils import timezone

from spamweb.accounts.models import User


class Message(models.Model):
    """One message of one user, however many folders and files it was seen in."""

    user = models.ForeignKey(User, models.CASCADE, db_index=False)
    digest = models.CharField(max_length=64)
    sender = models.TextField(blank=True)  # the address
    from_header = models.TextField(blank=True)  # as written, display name included
    subject = models.TextField(blank=True)
    received_at = models.DateTimeField()
    outgoing = models.BooleanField(default=False)  # the user wrote it; only its text is kept
    ours = models.BooleanField(default=False)  # spamweb wrote it, so it is neither filtered nor learned
    keywords = models.TextField(blank=True)  # the sender and subject, folded for searching

    class Meta:
        constraints = [models.UniqueConstraint(fields=["user", "digest"], name="one_message_per_content")]
        indexes = [
            # With the keywords in it, a search that finds nothing reads the index alone.
            models.Index(fields=["user", "-received_at", "-id", "outgoing", "ours", "keywords"], name="newest_mail"),
            models.Index(fields=["user"], condition=models.Q(outgoing=True), name="sent_mail"),
        ]


class Content(models.Model):
    """A message's bytes, apart from the rest so that lists stay quick."""

    message = models.OneToOneField(Message, models.CASCADE, primary_key=True)
    compressed = models.BinaryField()

    @property
    def raw(self) -> bytes:
        return zlib.decompress(self.compressed)


class Label(models.Model):
    """What a message is, and how we know."""

    class Source(models.IntegerChoices):
        """From weakest to strongest. A label gives way only to one at least as strong."""

        READ = 10, "read and kept"
        ARCHIVED = 20, "archived"
        SENT = 30, "sent"
        JUNK = 40, "found in Junk"
        FILE = 50, "imported from a file"
        DECISION = 60, "decided by you"

    message = models.OneToOneField(Message, models.CASCADE, primary_key=True)
    user = models.ForeignKey(User, models.CASCADE, db_index=False)
    is_spam = models.BooleanField()
    source = models.PositiveSmallIntegerField(choices=Source)
    given_at = models.DateTimeField(default=timezone.now)
    set_aside = models.BooleanField(default=False)  # it stands, but no model learns from it
    learned_in = models.PositiveIntegerField(null=True)  # the number of the first model version that trained on it

    class Meta:
        indexes = [models.Index(fields=["user", "is_spam", "source", "set_aside", "learned_in"], name="labels_by_kind")]

    @property
    def is_decision(self) -> bool:
        return self.source == Label.Source.DECISION
