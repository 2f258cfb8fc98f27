"""Writing and counting labels."""

from collections import Counter
from collections.abc import Iterable

from django.db import transaction
from django.db.models import Count, Q, QuerySet

from classifier.examples import Counts
from spamweb.accounts.models import User
from spamweb.corpus.models import Label, Message


@transaction.atomic
def label(user: User, message_ids: Iterable[int], *, is_spam: bool, source: Label.Source) -> int:
    """Label messages of this user, unless a stronger source has. Returns how many labels changed."""
    user.lock()
    ids = set(message_ids)
    same = Q(source=source, is_spam=is_spam)
    if source == Label.Source.DECISION:  # said once more, it counts again
        same &= Q(set_aside=False)
    ids -= set(Label.objects.filter(Q(source__gt=source) | same, pk__in=ids).values_list("pk", flat=True))
    ids -= set(Message.objects.filter(pk__in=ids, ours=True).values_list("pk", flat=True))
    put([Label(message_id=pk, user=user, is_spam=is_spam, source=source) for pk in ids])
    if ids and source == Label.Source.DECISION:
        user.touch()
    return len(ids)


def put(rows: list[Label]) -> None:
    """In place of whatever labels their messages have."""
    fields = ["is_spam", "source", "given_at", "set_aside", "learned_in"]
    Label.objects.bulk_create(rows, update_conflicts=True, unique_fields=["message"], update_fields=fields)


def decisions(user: User, digests: Iterable[str] | None = None) -> dict[str, bool]:
    """Those of these messages, or of all, that the user has reported (True) or released (False)."""
    whose = Q(user=user) if digests is None else Q(message__user=user, message__digest__in=digests)
    decided = Label.objects.filter(whose, source=Label.Source.DECISION)
    return dict(decided.values_list("message__digest", "is_spam"))


def counts(user: User) -> Counts:
    """Of the labels that models learn from."""

    def by_class(rows: QuerySet[Label]) -> Counter[bool]:
        return Counter(dict(rows.filter(set_aside=False).values_list("is_spam").annotate(count=Count("*"))))

    sent = by_class(Label.objects.filter(message__in=Message.objects.filter(user=user, outgoing=True)))
    received = by_class(Label.objects.filter(user=user)) - sent
    return Counts(received[False], received[True], sent.total())
