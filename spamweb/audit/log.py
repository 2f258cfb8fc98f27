from spamweb.accounts.models import User
from spamweb.audit.models import Entry

Action = Entry.Action


def record(actor: User | None, action: Action, about: User | None = None, detail: str = "") -> None:
    """Admins read the detail, so it may hold counts and version numbers, and no more."""
    Entry.objects.create(actor=str(actor or ""), action=action, about=str(about or actor or ""), detail=detail)
