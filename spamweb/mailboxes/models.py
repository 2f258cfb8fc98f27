from datetime import datetime

from django.core.validators import MaxValueValidator, MinValueValidator, RegexValidator
from django.db import models
from django.utils import timezone

from spamweb.accounts.models import User
from spamweb.corpus.models import Message
from spamweb.filtering.models import Receipt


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
    pinned_certificate = models.CharField(  # trusted in place of an authority
        max_length=64, blank=True, validators=[RegexValidator(r"^[0-9a-f]{64}\Z", "That is no SHA-256 fingerprint.")]
    )
    by_operator = models.BooleanField(default=False)  # added on the command line, so its host may be private
    login = models.CharField(max_length=320)
    sealed_password = models.TextField()  # with OAuth, the refresh token
    connected_at = models.DateTimeField(default=timezone.now)  # connections opened before it are out of date

    oauth = models.CharField(max_length=16, blank=True)  # who issues its tokens; empty for a password
    sealed_token = models.TextField(blank=True)
    token_expires_at = models.DateTimeField(default=timezone.now)
    refreshing_until = models.DateTimeField(default=timezone.now)  # a lease on the refresh token

    mode = models.CharField(max_length=16, choices=Mode, default=Mode.WATCH)
    filtering_since = models.DateTimeField(default=timezone.now)
    braked_at = models.DateTimeField(null=True, blank=True)  # when the brake switched filtering off
    rescues = models.BooleanField(default=False)  # takes good mail out of Junk unasked
    folder_names = models.JSONField(default=list, blank=True)  # all that the server last listed
    chosen_roles = models.JSONField(default=dict, blank=True)  # the user's corrections by name; "" is unused

    synced_at = models.DateTimeField(null=True, blank=True)
    trouble = models.TextField(blank=True)  # why the last login failed
    failures = models.PositiveIntegerField(default=0)
    resting_until = models.DateTimeField(default=timezone.now)  # no login is tried before then
    import_due_at = models.DateTimeField(default=timezone.now)
    budget_since = models.DateTimeField(default=timezone.now)  # the import has a budget of bytes for each day
    imported_bytes = models.BigIntegerField(default=0)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["user", "host", "port", "login"],
                name="one_account_per_login",
                violation_error_message="This mailbox is connected already.",
            )
        ]

    @property
    def is_resting(self) -> bool:
        return self.resting_until > timezone.now()

    def folder(self, role: "Folder.Role") -> "Folder | None":
        return self.folders.filter(role=role).first()

    def change(self, **values: object) -> None:
        """Store just these fields, since several workers hold the account at once."""
        vars(self).update(values)
        Account.objects.filter(pk=self.pk).update(**values)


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
    next_uid = models.BigIntegerField()  # the cursor for new mail, which moves up
    import_below_uid = models.BigIntegerField(default=0)  # the import's cursor, which moves down
    history_below_uid = models.BigIntegerField(default=0)  # older mail is neither moved nor taken for a drag

    class Meta:
        constraints = [models.UniqueConstraint(fields=["account", "name"], name="one_folder_per_name")]


class Copy(models.Model):
    """A message in a folder. The row outlives it there, so that mail which a person moves is recognised."""

    folder = models.ForeignKey(Folder, models.CASCADE, db_index=False)
    uid = models.BigIntegerField()
    message = models.ForeignKey(Message, models.CASCADE, related_name="copies")
    delivered_at = models.DateTimeField()  # INTERNALDATE
    route = models.CharField(max_length=16, blank=True)  # a hash of the headers that delivery adds
    seen_at = models.DateTimeField(default=timezone.now)
    gone = models.BooleanField(default=False)
    # A person copied it from there. It becomes a drag if that copy leaves soon.
    copied_from = models.ForeignKey("self", models.SET_NULL, null=True, related_name="+")
    rescue_score = models.FloatField(null=True)  # set on mail that the provider junked and we would not have

    class Meta:
        # No other index starts with the folder: SQLite would prefer it to the message's, and read whole folders.
        constraints = [
            models.UniqueConstraint(fields=["folder", "uid"], condition=models.Q(gone=False), name="one_copy_per_uid")
        ]

    @property
    def delivery(self) -> tuple[int, datetime, str]:
        """What a move keeps, and a second delivery of the same message does not."""
        return self.message_id, self.delivered_at, self.route


class Stumble(models.Model):
    """A message that could not be fetched or read. It stays where it is."""

    folder = models.ForeignKey(Folder, models.CASCADE, db_index=False)
    uid = models.BigIntegerField()
    tries = models.PositiveIntegerField(default=0)
    reason = models.TextField()
    retry_at = models.DateTimeField(null=True)  # set once later mail has gone ahead of it

    class Meta:
        constraints = [models.UniqueConstraint(fields=["folder", "uid"], name="one_stumble_per_uid")]


class Move(models.Model):
    """A journal entry, written before the server is asked."""

    class Cause(models.TextChoices):
        FILTER = "filter", "Filtered"
        RESCUE = "rescue", "Rescued"
        USER = "user", "Your decision"
        RESORT = "resort", "New thresholds"
        UNDO = "undo", "Put back"

    class State(models.TextChoices):
        PLANNED = "planned"
        STARTED = "started"  # the command may have reached the server
        COPIED = "copied"  # on a server without MOVE: only the original's removal is left
        DONE = "done"
        DROPPED = "dropped"  # called off, or the message had left

    OPEN = (State.PLANNED, State.STARTED, State.COPIED)
    IN_FLIGHT = (State.STARTED, State.COPIED)
    SENT = (State.STARTED, State.COPIED, State.DONE)

    copy = models.ForeignKey(Copy, models.CASCADE, related_name="moves")
    target = models.ForeignKey(Folder, models.CASCADE, db_index=False, related_name="+")
    cause = models.CharField(max_length=16, choices=Cause)
    state = models.CharField(max_length=16, choices=State, default=State.PLANNED)
    target_next_uid = models.BigIntegerField(default=0)  # as it stood when the command was sent
    landed = models.OneToOneField(Copy, models.SET_NULL, null=True, related_name="brought_by")
    planned_at = models.DateTimeField(default=timezone.now)
    due_at = models.DateTimeField(default=timezone.now)
    undone_at = models.DateTimeField(null=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["copy"], condition=models.Q(state__in=["planned", "started", "copied"]), name="one_open_move"
            )
        ]
        indexes = [models.Index(fields=["target", "state"], name="moves_by_target")]


class EarlierPlace(models.Model):
    """Where a copy lay, or was bound for, before a receipt's action."""

    receipt = models.ForeignKey(Receipt, models.CASCADE, related_name="earlier_places")
    copy = models.ForeignKey(Copy, models.CASCADE, related_name="+")
    folder = models.ForeignKey(Folder, models.CASCADE, related_name="+")
