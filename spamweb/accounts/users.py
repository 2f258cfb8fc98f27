"""Creating and finding users."""

from allauth.account.models import EmailAddress
from django.contrib.auth.password_validation import validate_password
from django.core.exceptions import ValidationError
from django.core.validators import validate_email
from django.db import transaction

from spamweb.accounts.models import User
from spamweb.errors import Problem


def add_user(name: str, password: str, *, admin: bool = False) -> User:
    """Raises ValidationError for a name or password that will not do."""
    user = User(username=name.strip(), is_staff=admin)
    user.full_clean(exclude=["password"])
    validate_password(password, user)
    user.set_password(password)
    user.save()
    return user


def add_passwordless_user(name: str, *, on_site_server: bool = False) -> User:
    """For someone whom another server vouches for. Raises ValidationError for a name that will not do."""
    user = User(username=name, on_site_server=on_site_server)
    user.set_unusable_password()
    user.full_clean()
    user.save()
    return user


@transaction.atomic
def set_address(user: User, address: str) -> None:
    """The address must be known to be theirs: spamd takes it for their name, and resets are sent there."""
    address = address.strip().lower()
    if address:
        validate_email(address)
        if User.objects.exclude(pk=user.pk).filter(email__iexact=address).exists():
            raise ValidationError("Another user has that address.")
    user.email = address
    user.save(update_fields=["email"])
    EmailAddress.objects.filter(user=user).delete()  # allauth's own notes of the old one
    user.touch()


def find_user(name: str) -> User:
    user = User.objects.filter(username__iexact=name.strip()).first()
    if user is None:
        raise Problem(f"There is no user named {name!r}. Create one with `spamweb user add`.")
    return user
