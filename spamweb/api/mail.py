from datetime import datetime
from typing import Literal

from django.db import transaction
from django.db.models import QuerySet
from ninja import Field, Router, Schema
from ninja.errors import HttpError
from ninja.pagination import paginate

from classifier.parsing import parse
from classifier.thresholds import Outcome
from spamweb.api.guards import RAW_MESSAGE, Pages, raw_message
from spamweb.corpus.models import Message
from spamweb.corpus.storing import Prepared, store
from spamweb.dashboard.access import Request, owned
from spamweb.filtering.models import Verdict
from spamweb.filtering.verdicts import Filter
from spamweb.mailboxes import quarantine
from spamweb.mailboxes.corrections import correct

TEXT_CHARS = 20_000

router = Router(tags=["mail"])


class VerdictOut(Schema):
    outcome: Outcome
    score: float = Field(description="The chance of spam, from 0 to 1. It is the model's, even where a rule decided.")
    decided_by: str
    reasons: list[str]
    model_version: int

    @staticmethod
    def resolve_model_version(verdict: Verdict) -> int:
        return verdict.version.number


class MessageOut(Schema):
    id: int
    sender: str
    subject: str
    received_at: datetime
    verdict: VerdictOut | None = None
    label: Literal["ham", "spam"] | None

    @staticmethod
    def resolve_label(message: Message) -> str | None:
        return ("spam" if message.label.is_spam else "ham") if hasattr(message, "label") else None


class MessageText(MessageOut):
    text: str = Field(description=f"What the recipient sees, up to {TEXT_CHARS:,} characters.")

    @staticmethod
    def resolve_text(message: Message) -> str:
        return parse(message.content.raw).text[:TEXT_CHARS]


class Taught(Schema):
    id: int
    label: Literal["ham", "spam"]
    in_mailbox: bool = Field(description="A connected mailbox holds it, so it is moved to the inbox or to Junk.")


@router.post("/score", response=VerdictOut, openapi_extra=RAW_MESSAGE)
def score(request: Request) -> Verdict:
    """Judge a message with your live model, rules and thresholds. Nothing is stored. 409 until you have a model."""
    mail = parse(raw_message(request))
    filter_ = Filter.of(request.user)
    if filter_ is None:
        raise HttpError(409, "You have no model yet.")
    return filter_.verdict(Message(), filter_.check([mail])[0])


@router.post("/feedback", response=Taught, openapi_extra=RAW_MESSAGE)
def feedback(request: Request, label: Literal["ham", "spam"]) -> Taught:
    """Say what a message is. It joins your corpus, and your next model learns from it."""
    prepared = Prepared.of(raw_message(request))
    with transaction.atomic():
        return _teach(store(request.user, [prepared]).messages[0], label)


@router.get("/quarantine", response=list[MessageOut])
@paginate(Pages)
def held(request: Request) -> QuerySet[Message]:
    """Held mail, with the likeliest good mail first."""
    return quarantine.likeliest_good_first(request.user).select_related("verdict__version", "label")


@router.get("/history", response=list[MessageOut])
@paginate(Pages)
def history(request: Request) -> QuerySet[Message]:
    """Mail that has had a verdict, newest first."""
    judged = Message.objects.filter(verdict__user=request.user).order_by("-verdict__given_at", "-pk")
    return judged.select_related("verdict__version", "label")


@router.get("/messages/{id}", response=MessageText)
def message(request: Request, id: int) -> Message:
    return owned(request, Message, id)


@router.post("/messages/{id}/release", response=Taught)
def release(request: Request, id: int) -> Taught:
    """Move it to the inbox, and learn that it is good."""
    return _teach(owned(request, Message, id), "ham")


@router.post("/messages/{id}/report", response=Taught)
def report(request: Request, id: int) -> Taught:
    """Move it to Junk, and learn that it is spam."""
    return _teach(owned(request, Message, id), "spam")


def _teach(message: Message, label: Literal["ham", "spam"]) -> Taught:
    return Taught(id=message.pk, label=label, in_mailbox=correct(message, is_spam=label == "spam"))
