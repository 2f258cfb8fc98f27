"""A rollback, with what the later versions did to mail and learned from it."""

from django.db import transaction
from django.db.models import QuerySet

from classifier.judging import MODEL_STAGES
from spamweb.filtering.models import Verdict
from spamweb.mailboxes import undoing
from spamweb.mailboxes.models import Move
from spamweb.training import spoiled, versions
from spamweb.training.models import ModelVersion


def moves_after(version: ModelVersion) -> QuerySet[Move]:
    """Those that can be put back. What a rule moved was not the model's doing."""
    later = ModelVersion.objects.filter(user=version.user, number__gt=version.number)
    judged = Verdict.objects.filter(version__in=later, decided_by__in=MODEL_STAGES)
    return undoing.undoable(Move.objects.filter(copy__message__in=judged.values("pk")))


@transaction.atomic
def roll_back(version: ModelVersion, *, put_back: bool, set_aside: bool) -> tuple[int, int]:
    """Returns how many messages go back, and how many labels are set aside."""
    versions.roll_back(version)
    moved = undoing.undo(version.user, moves_after(version)) if put_back else 0
    return moved, spoiled.set_aside(version) if set_aside else 0
