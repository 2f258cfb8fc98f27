"""Issuing receipts, and undoing what they did to labels, rules and thresholds. `mailboxes.receipts` puts mail back."""

from collections.abc import Sequence

from django.db.models import Count, Exists, Max, OuterRef, Q, QuerySet
from django.utils import timezone

from spamweb.accounts.models import User
from spamweb.corpus import labels
from spamweb.corpus.models import Label, Message
from spamweb.errors import Problem
from spamweb.filtering import rules, thresholds
from spamweb.filtering.models import EarlierLabel, Receipt
from spamweb.training import versions
from spamweb.training.retraining import request_training

Kind = Receipt.Kind

RETRAIN_AFTER_SECONDS = 5  # long enough for a run of clicks to share one retrain
SAYS_SPAM = (Kind.REPORT, Kind.MARK_SPAM, Kind.DRAG_SPAM)
SAYS_GOOD = (Kind.RELEASE, Kind.MARK_GOOD, Kind.DRAG_GOOD)

_LABEL_FIELDS = ("is_spam", "source", "given_at", "set_aside", "learned_in")


def listed(user: User) -> QuerySet[Receipt]:
    return Receipt.objects.filter(user=user).select_related("message").defer("before").order_by("-made_at", "-pk")


def issue(user: User, kind: Kind, messages: Sequence[Message]) -> Receipt:
    sole = messages[0] if len(messages) == 1 else None
    return Receipt.objects.create(user=user, kind=kind, count=len(messages), message=sole)


def keep_labels(receipt: Receipt, messages: Sequence[Message]) -> None:
    had = {row.pop("pk"): row for row in Label.objects.filter(message__in=messages).values("pk", *_LABEL_FIELDS)}
    EarlierLabel.objects.bulk_create(
        EarlierLabel(receipt=receipt, message=message, **had.get(message.pk, {})) for message in messages
    )


def lessons(user: User, receipts: Sequence[Receipt]) -> dict[int, str]:
    """For each receipt that taught something, how far that has come, in words."""
    teaching = [receipt.pk for receipt in receipts if receipt.kind in SAYS_SPAM + SAYS_GOOD and not receipt.undone_at]
    counting = Q(message__label__set_aside=False)
    rows = _standing().filter(receipt__in=teaching).values_list("receipt")
    progress = rows.annotate(
        version=Max("message__label__learned_in", filter=counting),
        waiting=Count("pk", filter=counting & Q(message__label__learned_in=None)),
    )
    live = versions.live(user)
    found = {}
    for pk, version, waiting in progress:
        if waiting or not version:
            found[pk] = "Your next model learns from this." if waiting else "Left out of training."
        else:
            is_in_use = live and live.version.number >= version
            found[pk] = f"Learned by model version {version}{'' if is_in_use else ', which is not live'}."
    return {pk: found.get(pk, "Replaced by a later action.") for pk in teaching}


def undo(receipt: Receipt) -> set[int]:
    """Returns the ids of the messages that a later action has overtaken, which stay as they are.

    The caller holds the user's lock.
    """
    user = receipt.user
    lines = list(_standing().filter(receipt=receipt))
    overtaken = set(receipt.earlier_labels.values_list("message", flat=True)) - {line.message_id for line in lines}
    if overtaken and not lines and not receipt.before:
        raise Problem("You have decided on that mail again since. Undo the later action first.")
    if not Receipt.objects.filter(pk=receipt.pk, undone_at=None).update(undone_at=timezone.now()):
        raise Problem("That has been undone already.")
    if lines:
        _restore_labels(user, lines)
        request_training(user, delay=RETRAIN_AFTER_SECONDS)
    if "rules" in receipt.before:
        rules.restore(user, receipt.before["rules"])
    if "thresholds" in receipt.before:
        thresholds.restore(user, receipt.before["thresholds"])
    user.touch()
    return overtaken


def _standing() -> QuerySet[EarlierLabel]:
    later = EarlierLabel.objects.filter(message=OuterRef("message"), pk__gt=OuterRef("pk"), receipt__undone_at=None)
    return EarlierLabel.objects.filter(~Exists(later))


def _restore_labels(user: User, lines: list[EarlierLabel]) -> None:
    Label.objects.filter(pk__in=[line.message_id for line in lines if line.source is None]).delete()
    labels.put(
        [
            Label(message_id=line.message_id, user=user, **{name: getattr(line, name) for name in _LABEL_FIELDS})
            for line in lines
            if line.source is not None
        ]
    )
