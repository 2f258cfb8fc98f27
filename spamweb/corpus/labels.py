"""Writing and counting labels."""

from collections.abc import Iterable

from django.db import transaction
from django.db.models import Count, Q

from classifier.examples import Counts
from spamweb.accounts.models import User
from spamweb.corpus.models import Label


@transaction.atomic
def label(user: User, message_ids: Iterable[int], *, is_spam: bool, source: Label.Source) -> int:
    """Label messages of this user, unless a stronger source has. Returns how many labels changed."""
    user.lock()
    ids = set(message_ids)
    settled = Label.objects.filter(Q(source__gt=source) | Q(source=source, is_spam=is_spam), pk__in=ids)
    ids -= set(settled.values_list("pk", flat=True))
    Label.objects.bulk_create(
        [Label(message_id=pk, is_spam=is_spam, source=source) for pk in ids],
        update_conflicts=True,
        unique_fields=["message"],
        update_fields=["is_spam", "source", "given_at"],
    )
    return len(ids)


def decisions(user: User, digests: Iterable[str]) -> dict[str, bool]:
    """Those of these messages that the user has reported (True) or released (False)."""
    decided = Label.objects.filter(message__user=user, message__digest__in=digests, source=Label.Source.DECISION)
    return dict(decided.values_list("message__digest", "is_spam"))


def counts(user: User) -> Counts:
    return Counts(
        **Label.objects.filter(message__user=user).aggregate(
            ham=Count("pk", filter=Q(is_spam=False, message__outgoing=False)),
            spam=Count("pk", filter=Q(is_spam=True, message__outgoing=False)),
            sent=Count("pk", filter=Q(message__outgoing=True)),
        )
    )
