"""The journal of moves with its undo, and good mail that the provider put in Junk."""

from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models import QuerySet
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.template.defaultfilters import pluralize
from django.urls import path
from django.views.decorators.http import require_POST, require_safe

from spamweb.corpus.models import Message
from spamweb.dashboard.access import Request, owned
from spamweb.dashboard.forms import PeriodForm
from spamweb.errors import Problem
from spamweb.mailboxes import journal, rescuing, undoing
from spamweb.mailboxes.corrections import correct
from spamweb.mailboxes.models import Move

PAGE_SIZE = 50


def moves(request: Request) -> HttpResponse:
    mine = journal.moves_of(request.user)
    form = PeriodForm(request.POST if request.method == "POST" else None)
    if form.is_valid():
        return _undo(request, mine.filter(planned_at__range=form.period))
    newest_first = mine.select_related("copy__message", "copy__folder", "target").order_by("-pk")
    page = Paginator(newest_first, PAGE_SIZE).get_page(request.GET.get("page"))
    undoable = undoing.undoable(Move.objects.filter(pk__in=[move.pk for move in page])).values_list("pk", flat=True)
    return render(request, "moves.html", {"page": page, "undoable": set(undoable), "form": form})


@require_POST
def undo_move(request: Request, pk: int) -> HttpResponse:
    return _undo(request, Move.objects.filter(pk=get_object_or_404(journal.moves_of(request.user), pk=pk).pk))


@require_safe
def rescue(request: Request) -> HttpResponse:
    offered = rescuing.offered(request.user).select_related("message")
    return render(request, "rescue.html", {"page": Paginator(offered, PAGE_SIZE).get_page(request.GET.get("page"))})


@require_POST
def answer_offer(request: Request, pk: int, is_spam: bool) -> HttpResponse:
    message = owned(request, Message, pk)
    try:
        found = correct(message, is_spam=is_spam)
    except Problem as problem:
        messages.error(request, str(problem))
    else:
        fate = "is gone from Junk" if not found else "stays in Junk" if is_spam else "goes to your inbox"
        messages.success(request, f"“{message.subject[:80]}” {fate}, and your next model learns from it.")
    return redirect("rescue")


def _undo(request: Request, chosen: QuerySet[Move]) -> HttpResponse:
    if count := undoing.undo(request.user, chosen):
        messages.success(request, f"Putting back {count} message{pluralize(count)}.")
    else:
        messages.info(request, "Nothing was put back: none of that mail is still where spamweb moved it by itself.")
    return redirect("moves")


urlpatterns = [
    path("moves/", moves, name="moves"),
    path("moves/<int:pk>/undo/", undo_move, name="undo_move"),
    path("rescue/", rescue, name="rescue"),
    path("messages/<int:pk>/rescue/", answer_offer, {"is_spam": False}, name="accept_rescue"),
    path("messages/<int:pk>/leave-in-junk/", answer_offer, {"is_spam": True}, name="decline_rescue"),
]
