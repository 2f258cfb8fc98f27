from django.db import models
from django.utils import timezone


class Entry(models.Model):
    """Who did what to whom. It holds names rather than keys, so that it outlasts both, and never anything of mail."""

    class Action(models.TextChoices):
        INVITE = "invite", "Invited"
        JOIN = "join", "Accepted an invitation"
        DISABLE = "disable", "Disabled"
        ENABLE = "enable", "Enabled"
        DELETE = "delete", "Deleted the account"
        ALIAS = "alias", "Changed aliases"
        ROLL_BACK = "roll_back", "Rolled back"
        LIFT = "lift", "Lifted a rollback"
        OVERRULE = "overrule", "Overruled the gate"
        CONNECT = "connect", "Connected a mailbox"
        DISCONNECT = "disconnect", "Disconnected a mailbox"
        FILTER = "filter", "Switched filtering on"
        WATCH = "watch", "Switched filtering off"
        PAUSE = "pause", "Paused"
        RESUME = "resume", "Resumed"
        EXPORT = "export", "Exported their data"
        TOKEN_CREATED = "token_created", "Created an API token"
        TOKEN_REVOKED = "token_revoked", "Revoked an API token"
        TWO_FACTOR_RESET = "two_factor_reset", "Reset two-factor sign-in"
        RESTORED = "restored", "Restored a backup"

    at = models.DateTimeField(default=timezone.now)
    actor = models.CharField(max_length=150, blank=True)  # empty for the command line
    action = models.CharField(max_length=16, choices=Action)
    about = models.CharField(max_length=150, blank=True)
    detail = models.TextField(blank=True)
