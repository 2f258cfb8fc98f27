from typing import Any

from django.http import HttpRequest

from spamweb.accounts.models import User
from spamweb.mailboxes import journal


def navigation(request: HttpRequest) -> dict[str, Any]:
    user = getattr(request, "user", None)
    # Passed uncalled, so that a fragment without the navigation runs no query.
    return {"held_count": journal.held(user).count} if isinstance(user, User) else {}
