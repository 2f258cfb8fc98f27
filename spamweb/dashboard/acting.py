"""What every button does: act, say what happened, and go back to where it was pressed."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.urls import reverse
from django.utils.http import url_has_allowed_host_and_scheme
from django.views.decorators.http import require_POST

from spamweb.dashboard.access import View
from spamweb.errors import Problem
from spamweb.filtering import receipts
from spamweb.filtering.models import Receipt

Outcome = Receipt | str | None


def button(page: str, *, with_pk: bool = False) -> Callable[[Callable[..., Outcome]], View]:
    """`page` is where to go unless the form names another."""

    def decorate(act: Callable[..., Outcome]) -> View:
        @wraps(act)
        def view(request: HttpRequest, **arguments: Any) -> HttpResponse:
            try:
                tell(request, act(request, **arguments))
            except Problem as problem:
                messages.error(request, str(problem))
            wanted = request.POST.get("next", "")
            is_ours = wanted.startswith("/") and wanted.isprintable() and url_has_allowed_host_and_scheme(wanted, None)
            return HttpResponseRedirect(wanted if is_ours else reverse(page, args=[arguments["pk"]] if with_pk else []))

        return require_POST(view)

    return decorate


def tell(request: HttpRequest, outcome: Outcome) -> None:
    """A receipt's id goes with its notice, which then offers to undo it."""
    if isinstance(outcome, Receipt):
        lesson = receipts.lessons(outcome.user, [outcome]).get(outcome.pk, "")
        messages.success(request, f"{outcome} {lesson}".strip(), extra_tags=str(outcome.pk))
    elif outcome:
        messages.success(request, outcome)
