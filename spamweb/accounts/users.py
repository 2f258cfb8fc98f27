"""Creating and finding users."""

from django.contrib.auth.password_validation import validate_password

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


def find_user(name: str) -> User:
    user = User.objects.filter(username__iexact=name.strip()).first()
    if user is None:
        raise Problem(f"There is no user named {name!r}. Create one with `spamweb user add`.")
    return user
