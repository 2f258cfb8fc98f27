"""What was learned after a good version, and may have spoiled the later ones."""

from collections import Counter

from django.db import transaction
from django.db.models import Count, QuerySet

from spamweb.corpus.models import Label
from spamweb.training.models import ModelVersion, Tuning
from spamweb.training.retraining import request_training


def labels_after(version: ModelVersion) -> QuerySet[Label]:
    return Label.objects.filter(user=version.user, set_aside=False, learned_in__gt=version.number)


def tally(version: ModelVersion) -> Counter[tuple[str, bool]]:
    """By source, and whether they say spam."""
    rows = labels_after(version).values_list("source", "is_spam").annotate(count=Count("*"))
    return Counter(
        {(Label.Source(source).label.replace("by you", "by them"), is_spam): count for source, is_spam, count in rows}
    )


@transaction.atomic
def set_aside(version: ModelVersion) -> int:
    """The labels stand, and their owner can bring them back."""
    version.user.lock()
    if count := labels_after(version).update(set_aside=True):
        Tuning.objects.filter(user=version.user, finished_at__gt=version.created_at).delete()  # it learned them too
        version.user.touch()
        request_training(version.user)
    return count
