from django.core.validators import MaxValueValidator, MinValueValidator, RegexValidator
from django.db import models
from django.utils import timezone

from spamweb.accounts.models import User
from spamweb.corpus.models import Message


class Account(models.Model):
    class Security(models.TextChoices):
        TLS = "tls", "TLS"
        STARTTLS = "starttls", "STARTTLS"
        NONE = "none", "None (not encrypted)"

    class Mode(models.TextChoices):
        WATCH = "watch"
        FILTER = "filter"

    user = models.ForeignKey(User, models.CASCADE, db_index=False)
    host = models.CharField(
        max_length=253,
        validators=[
            RegexValidator(r"^([\w.-]+|[0-9a-f:]*:[0-9a-f]*)\Z", "Enter just the name, like imap.example.org.")
        ],
    )
    port = models.PositiveIntegerField(validators=[MinValueValidator(1), MaxValueValidator(65535)])
    security = models.CharField(max_length=16, choices=Security, default=Security.TLS)
    login = models.CharField(max_length=320)
    sealed_password = models.TextField()
    mode = models.CharField(max_length=16, choices=Mode, default=Mode.WATCH)
    synced_at = models.DateTimeField(null=True, blank=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["user", "host", "port", "login"],
                name="one_account_per_login",
                violation_error_message="This mailbox is connected already.",
            )
        ]

    def folder(self, role: "Folder.Role") -> "Folder | None":
        return self.folders.filter(role=role).first()


class Folder(models.Model):
    class Role(models.TextChoices):
        """The first three have the names of the outcomes."""

        INBOX = "inbox"
        QUARANTINE = "quarantine"
        JUNK = "junk"
        SENT = "sent"
        ARCHIVE = "archive"
        ALL = "all", "All mail"

    account = models.ForeignKey(Account, models.CASCADE, db_index=False, related_name="folders")
    name = models.TextField()
    role = models.CharField(max_length=16, choices=Role)
    uid_validity = models.BigIntegerField()
    next_uid = models.BigIntegerField()  # the cursor: mail below it is history, or has been dealt with
    filter_from_uid = models.BigIntegerField(default=0)  # mail below it came before filtering was switched on

    class Meta:
        constraints = [models.UniqueConstraint(fields=["account", "name"], name="one_folder_per_name")]


class Copy(models.Model):
    """A message in a folder. The row outlives it there, so that mail which a person brings back is recognised."""

    folder = models.ForeignKey(Folder, models.CASCADE, db_index=False)
    uid = models.BigIntegerField()
    message = models.ForeignKey(Message, models.CASCADE, related_name="copies")
    delivered_at = models.DateTimeField()  # INTERNALDATE, which a move keeps and a new delivery does not
    gone = models.BooleanField(default=False)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["folder", "uid"], condition=models.Q(gone=False), name="one_copy_per_uid")
        ]
        indexes = [models.Index(fields=["folder", "gone"], name="copies_by_folder")]


class Move(models.Model):
    """A journal entry, written before the server is asked."""

    class Cause(models.TextChoices):
        FILTER = "filter"
        USER = "user"

    class State(models.TextChoices):
        PLANNED = "planned"
        STARTED = "started"  # the command may have reached the server
        COPIED = "copied"  # on a server without MOVE: only the original's removal is left
        DONE = "done"
        DROPPED = "dropped"  # called off, or the message had left

    OPEN = (State.PLANNED, State.STARTED, State.COPIED)

    copy = models.ForeignKey(Copy, models.CASCADE, related_name="moves")
    target = models.ForeignKey(Folder, models.CASCADE, db_index=False, related_name="+")
    cause = models.CharField(max_length=16, choices=Cause)
    state = models.CharField(max_length=16, choices=State, default=State.PLANNED)
    landed = models.OneToOneField(Copy, models.SET_NULL, null=True, related_name="brought_by")
    planned_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["copy"], condition=models.Q(state__in=["planned", "started", "copied"]), name="one_open_move"
            )
        ]
        indexes = [models.Index(fields=["target", "state"], name="moves_by_target")]
