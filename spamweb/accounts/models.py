from django.contrib.auth.models import AbstractUser
from django.db import models
from django.db.models.functions import Lower


class User(AbstractUser):
    """`is_staff` makes an admin, who manages users and models but sees nobody else's mail."""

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


class SetupLink(models.Model):
    """A one-time link that creates the first admin."""

    token_hash = models.CharField(max_length=64, primary_key=True)
