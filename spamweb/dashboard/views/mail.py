"""Lists of mail beside a preview, and the two buttons on it."""

from typing import Any

from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models import F, QuerySet
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import path
from django.views.decorators.http import require_POST, require_safe

from classifier.parsing import parse
from spamweb.corpus.models import Message
from spamweb.dashboard.access import Request, owned
from spamweb.errors import Problem
from spamweb.mailboxes import journal
from spamweb.mailboxes.corrections import correct

PAGE_SIZE = 50
PREVIEW_CHARS = 20_000
PREVIEW_LINKS = 30


@require_safe
def quarantine(request: Request, pk: int | None = None) -> HttpResponse:
    held = Message.objects.filter(user=request.user, pk__in=journal.held(request.user).values("message"))
    likeliest_good_first = held.order_by(F("verdict__score").asc(nulls_last=True), "-pk")
    return render(request, "quarantine.html", _listing(request, likeliest_good_first, pk))


@require_safe
def history(request: Request, pk: int | None = None) -> HttpResponse:
    judged = Message.objects.filter(verdict__user=request.user).order_by("-verdict__given_at", "-pk")
    return render(request, "history.html", _listing(request, judged, pk))


@require_POST
def decide(request: Request, pk: int, is_spam: bool) -> HttpResponse:
    message = owned(request, Message, pk)
    verb, place = ("Reported", "Junk") if is_spam else ("Released", "your inbox")
    try:
        found = correct(message, is_spam=is_spam)
    except Problem as problem:
        messages.error(request, str(problem))
    else:
        where = f"It goes to {place}" if found else "It is gone from its folder, so it was not moved"
        messages.success(request, f"{verb} “{message.subject[:80]}”. {where}, and your next model learns from it.")
    return redirect("history" if request.POST.get("from") == "history" else "quarantine")


def _listing(request: Request, mail: QuerySet[Message], pk: int | None) -> dict[str, Any]:
    page = Paginator(mail.select_related("verdict", "label"), PAGE_SIZE).get_page(request.GET.get("page"))
    shown = owned(request, Message, pk) if pk is not None else next(iter(page), None)
    context: dict[str, Any] = {"page": page, "shown": shown, "chosen": pk is not None}
    if shown:
        parsed = parse(shown.content.raw)
        context |= {"text": parsed.text[:PREVIEW_CHARS], "links": parsed.links[:PREVIEW_LINKS]}
    return context


urlpatterns = [
    path("quarantine/", quarantine, name="quarantine"),
    path("quarantine/<int:pk>/", quarantine, name="quarantine"),
    path("history/", history, name="history"),
    path("history/<int:pk>/", history, name="history"),
    path("messages/<int:pk>/release/", decide, {"is_spam": False}, name="release"),
    path("messages/<int:pk>/report/", decide, {"is_spam": True}, name="report"),
]
