from functools import cache, partial
from typing import Any

from django.conf import settings
from django.http import HttpRequest

from spamweb.accounts.models import User
from spamweb.filtering.verdicts import is_paused
from spamweb.mailboxes import quarantine

# Each is the name of a URL, of an icon, and of the first step in its pages' paths.
_SECTIONS = (
    *("home", "quarantine", "history", "activity"),
    *("rules", "thresholds", "corpus", "models", "files"),
    *("digest", "settings", "admin"),
)
_FILED_UNDER = {"": "home", "start": "home", "rescue": "home", "moves": "activity"}


def navigation(request: HttpRequest) -> dict[str, Any]:
    user = getattr(request, "user", None)
    if not isinstance(user, User):
        return {}
    first_step = request.path.split("/")[1]
    return {
        "sections": [(name, name.title()) for name in _SECTIONS if name != "admin" or user.is_staff],
        "section": first_step if first_step in _SECTIONS else _FILED_UNDER.get(first_step, "settings"),
        # Passed uncalled, so that a fragment without the navigation runs no query.
        "held_count": cache(partial(quarantine.count, user)),
        "paused": cache(partial(is_paused, user)),
        "is_demo": getattr(settings, "IS_DEMO", False),
    }
