from django.db import models
from django.utils import timezone

from spamweb.accounts.models import User


class Job(models.Model):
    """One attempt at a piece of work. A retry is a new row, so a stale attempt can never pass for the current one."""

    class Kind(models.TextChoices):
        """Each value names a Celery task and its queue."""

        SYNC = "sync", "Sorting mail"
        IMPORT = "import", "Importing mail"
        UPLOAD = "upload", "Importing a file"
        TRAIN = "train", "Training"
        TUNE = "tune", "Fine-tuning BERT"
        DIGEST = "digest", "Sending the digest"
        ERASE = "erase", "Deleting an account"

    class State(models.TextChoices):
        WAITING = "waiting"
        RUNNING = "running"
        DONE = "done"
        FAILED = "failed"

    kind = models.CharField(max_length=16, choices=Kind)
    user = models.ForeignKey(User, models.CASCADE)
    subject_id = models.BigIntegerField(default=0)  # the account or upload, for work on one
    state = models.CharField(max_length=16, choices=State, default=State.WAITING)
    due_at = models.DateTimeField(default=timezone.now)
    # Until then the row is taken: by a message on its way through the broker, or by the worker that runs it.
    leased_until = models.DateTimeField(default=timezone.now)
    worker = models.CharField(max_length=32, blank=True)  # the process that claimed it
    failures = models.PositiveIntegerField(default=0)  # of the attempts just before this one
    step = models.CharField(max_length=200, blank=True)
    done = models.PositiveIntegerField(default=0)
    total = models.PositiveIntegerField(default=0)
    error = models.TextField(blank=True)
    finished_at = models.DateTimeField(null=True)

    class Meta:
        constraints = [
            # Twenty clicks fold into one waiting job, and two workers never do the same work at once.
            models.UniqueConstraint(
                fields=["state", "kind", "user", "subject_id"],
                condition=models.Q(state__in=["waiting", "running"]),
                name="one_waiting_and_one_running",
            )
        ]

    def attempts(self) -> models.QuerySet["Job"]:
        """All rows for the same work."""
        return Job.objects.filter(kind=self.kind, user_id=self.user_id, subject_id=self.subject_id)
