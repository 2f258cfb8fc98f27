from datetime import datetime
from typing import Annotated, Any

from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet
from django.shortcuts import get_object_or_404
from ninja import Field, Query, Router, Schema, Status
from ninja.errors import HttpError
from ninja.pagination import paginate

from spamweb.accounts.models import User
from spamweb.api.guards import Pages
from spamweb.audit import log
from spamweb.corpus import labels
from spamweb.dashboard.access import Request
from spamweb.jobs import queue
from spamweb.jobs.models import Job
from spamweb.mailboxes import rolling_back
from spamweb.training import versions
from spamweb.training.fine_tuning import request_tuning
from spamweb.training.models import LiveModel, ModelVersion
from spamweb.training.retraining import request_training

Whose = Annotated[str, Query(pattern=r"^[\w.@+-]*$", max_length=150, description="For an admin: another user's name.")]

router = Router(tags=["models"])


class VersionOut(Schema):
    number: int
    created_at: datetime
    stages: ModelVersion.Stages
    live: bool
    kept: bool = Field(description="It still has its weights, so it can be rolled back to.")
    quarantine_above: float
    junk_above: float
    figures: dict[str, Any] = Field(description="On mail that was held out of its training.")
    objection: str = Field(description="Why the quality gate kept it from going live, if it did.")


class State(Schema):
    live: int | None = Field(description="The number of the version that scores the mail.")
    rolled_back: bool
    training: bool = Field(description="A training is running, or about to.")


@router.get("/models", response=list[VersionOut])
@paginate(Pages)
def list_versions(request: Request, user: Whose = "") -> QuerySet[ModelVersion]:
    """Newest first."""
    is_live = Exists(LiveModel.objects.filter(version=OuterRef("pk")))
    return versions.history(_whose(request, user)).annotate(live=is_live)


@router.get("/models/state", response=State)
def state(request: Request, user: Whose = "") -> State:
    owner = _whose(request, user)
    live, training = versions.live(owner), queue.pending(owner).filter(kind__in=[Job.Kind.TRAIN, Job.Kind.TUNE])
    return State(
        live=live.version.number if live else None,
        rolled_back=bool(live and live.pinned_at),
        training=training.exists(),
    )


@router.post("/models/train", response={202: State})
def train(request: Request, fine_tune: bool = False) -> Status[State]:
    """Queue a training. 409 while there is too little labelled mail."""
    if missing := labels.counts(request.user).missing:
        raise HttpError(409, missing)
    (request_tuning if fine_tune else request_training)(request.user)
    return Status(202, state(request))


@router.put("/models/rollback", response=State)
def roll_back(request: Request, number: int, user: Whose = "", put_back: bool = False) -> State:
    """For admins. That version stays live, whatever is trained, until the rollback is lifted.

    With `put_back`, mail that later versions moved returns to the inbox.
    """
    owner = _whose(request, user, is_for_admins=True)
    with transaction.atomic():
        version = get_object_or_404(ModelVersion, user=owner, number=number)
        rolling_back.roll_back(version, put_back=put_back, set_aside=False)
        log.record(request.user, log.Action.ROLL_BACK, owner, f"to version {number}")
    return state(request, user)


@router.delete("/models/rollback", response=State)
def lift_rollback(request: Request, user: Whose = "") -> State:
    """For admins. The newest version that passed the quality gate goes live."""
    owner = _whose(request, user, is_for_admins=True)
    if state(request, user).rolled_back:
        with transaction.atomic():
            versions.lift_rollback(owner)
            log.record(request.user, log.Action.LIFT, owner)
    return state(request, user)


def _whose(request: Request, name: str, *, is_for_admins: bool = False) -> User:
    is_own = name.lower() in ("", request.user.username.lower())
    if (is_for_admins or not is_own) and not request.user.is_staff:
        raise HttpError(403, "Only an admin may do that.")
    return request.user if is_own else get_object_or_404(User, username__iexact=name)
