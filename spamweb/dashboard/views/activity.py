"""Receipts for what the user did, and the journal of what spamweb moved, each with its undo."""

from django.contrib import messages
from django.db.models import QuerySet
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.template.defaultfilters import pluralize
from django.urls import path
from django.views.decorators.http import require_POST, require_safe

from spamweb.dashboard.access import Request, owned
from spamweb.dashboard.acting import button
from spamweb.dashboard.forms import PeriodForm
from spamweb.dashboard.paging import Page, page_of
from spamweb.filtering import receipts
from spamweb.filtering.models import Receipt
from spamweb.mailboxes import journal, undoing
from spamweb.mailboxes.models import Move
from spamweb.mailboxes.receipts import undo


@require_safe
def activity(request: Request) -> HttpResponse:
    page = page_of(request, receipts.listed(request.user))
    lessons = receipts.lessons(request.user, page)
    return render(request, "activity.html", {"page": page, "rows": [(one, lessons.get(one.pk)) for one in page]})


@button("activity")
def undo_receipt(request: Request, pk: int) -> str:
    receipt = owned(request, Receipt, pk)
    undo(receipt)
    return f"Undone: {receipt}"


def moves(request: Request) -> HttpResponse:
    mine = journal.moves_of(request.user)
    form = PeriodForm(request.POST if request.method == "POST" else None)
    if form.is_valid():
        return _put_back(request, mine.filter(planned_at__range=form.period))
    ids = page_of(request, mine.order_by("-pk").values_list("pk", flat=True))
    listed = Move.objects.filter(pk__in=ids)
    page = Page(
        listed.select_related("copy__message", "copy__folder", "target").order_by("-pk"), ids.number, ids.has_next
    )
    undoable = set(undoing.undoable(listed).values_list("pk", flat=True))
    return render(request, "moves.html", {"page": page, "undoable": undoable, "form": form})


@require_POST
def undo_move(request: Request, pk: int) -> HttpResponse:
    return _put_back(request, Move.objects.filter(pk=get_object_or_404(journal.moves_of(request.user), pk=pk).pk))


def _put_back(request: Request, chosen: QuerySet[Move]) -> HttpResponse:
    if count := undoing.undo(request.user, chosen):
        messages.success(request, f"Putting back {count} message{pluralize(count)}.")
    else:
        messages.info(request, "Nothing was put back: none of that mail is still where spamweb moved it by itself.")
    return redirect("moves")


urlpatterns = [
    path("activity/", activity, name="activity"),
    path("activity/<int:pk>/undo/", undo_receipt, name="undo"),
    path("moves/", moves, name="moves"),
    path("moves/<int:pk>/undo/", undo_move, name="undo_move"),
]
