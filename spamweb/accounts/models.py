import secrets

from django.contrib.auth.models import AbstractUser
from django.db import models
from django.db.models.functions import Lower
from django.utils import timezone


def new_revision() -> int:
    """Random, so that a restored database never gives out an old one."""
    return secrets.randbits(62)


class User(AbstractUser):
    """`is_staff` makes an admin, who manages users and models but sees nobody else's mail."""

    on_site_server = models.BooleanField(default=False)  # the name is a login on the site's mail server
    revision = models.BigIntegerField(default=new_revision)  # of everything that decides their verdicts

    class Meta:
        constraints = [
            # Signing in ignores case.
            models.UniqueConstraint(
                Lower("username"), name="username_in_any_case", violation_error_message="That name is taken."
            )
        ]

    def lock(self) -> None:
        """Make other transactions that lock this user wait for the current one."""
        User.objects.select_for_update(no_key=True).get(pk=self.pk)

    def touch(self) -> None:
        """Call this after a change that can alter the user's verdicts, so that processes drop what they remember."""
        self.revision = new_revision()
        User.objects.filter(pk=self.pk).update(revision=self.revision)

    @classmethod
    def touch_all(cls) -> None:
        cls.objects.update(revision=new_revision())


class Alias(models.Model):
    """Another name or address under which the mail server asks for a user. Only the operator gives one out."""

    name = models.CharField(max_length=320, primary_key=True)  # in lower case
    user = models.ForeignKey(User, models.CASCADE, related_name="aliases")


class Token(models.Model):
    """A key to the API."""

    user = models.ForeignKey(User, models.CASCADE, related_name="tokens")
    name = models.CharField(max_length=100)
    secret_hash = models.CharField(max_length=64, unique=True)
    created_at = models.DateTimeField(default=timezone.now)
    used_at = models.DateTimeField(null=True, blank=True)


class SetupLink(models.Model):
    """A one-time link that creates the first admin."""

    token_hash = models.CharField(max_length=64, primary_key=True)
