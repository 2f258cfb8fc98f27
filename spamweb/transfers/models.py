from django.db import models
from django.utils import timezone

from spamweb.accounts.models import User


class Upload(models.Model):
    """Files that were chosen together. Their bytes are sent end to end, in pieces."""

    class State(models.TextChoices):
        SENDING = "sending"
        IMPORTING = "importing"
        ASKING = "asking"  # what some of the mail is
        DONE = "done"

    user = models.ForeignKey(User, models.CASCADE)
    title = models.TextField()
    files = models.JSONField()  # of each, its name and size
    size = models.PositiveBigIntegerField()
    is_spam = models.BooleanField(null=True)
    state = models.CharField(max_length=16, choices=State, default=State.SENDING)
    position = models.PositiveBigIntegerField(default=0)  # how far the sending, and then the import, has come
    answers = models.JSONField(default=dict)  # whether it is spam, by folder
    report = models.JSONField(default=dict)
    touched_at = models.DateTimeField(default=timezone.now)


class Piece(models.Model):
    """In the database, where a worker on any host finds it."""

    upload = models.ForeignKey(Upload, models.CASCADE, db_index=False)
    start = models.PositiveBigIntegerField()
    data = models.BinaryField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["upload", "start"], name="one_piece_per_place")]
