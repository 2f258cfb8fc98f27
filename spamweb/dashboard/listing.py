"""A list of mail beside a preview."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from django.db.models import QuerySet
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render

from spamweb.corpus import searching
from spamweb.corpus.models import Message
from spamweb.dashboard import reading
from spamweb.dashboard.access import Request
from spamweb.dashboard.paging import Page, page_of, whole_number


@dataclass(frozen=True)
class Listing:
    name: str  # of its URLs and its template
    buttons: str  # the template of what can be done with its mail
    ids: QuerySet[Any, int] | list[int]
    empties: bool = False  # mail leaves it once it has been dealt with
    scores: Mapping[int, float] = field(default_factory=dict)  # to show in place of the verdicts

    def respond(self, request: Request, pk: int | None, more: Callable[[], dict[str, Any]] = dict) -> HttpResponse:
        """`more` gives the rest of the page's context, which a preview alone does not need."""
        mail = Message.objects.filter(user=request.user).select_related("verdict", "label", "secondopinion")
        context: dict[str, Any] = {"listing": self, "chosen": pk is not None}
        if pk is not None and request.headers.get("HX-Target") == "preview":
            return render(
                request, "mail/preview.html", context | self._preview(request, get_object_or_404(mail, pk=pk))
            )
        ids = page_of(request, self.ids)
        page = Page(searching.by_id(request.user, ids, "verdict", "secondopinion"), ids.number, ids.has_next)
        context |= {"page": page, "rows": [(message, self.scores.get(message.pk)) for message in page]}
        if pk is not None:
            context |= self._preview(request, get_object_or_404(mail, pk=pk))
        elif page:
            context |= self._preview(request, page[min(whole_number(request.GET, "at"), len(page) - 1)])
        return render(request, f"{self.name}.html", context | more())

    def _preview(self, request: Request, message: Message) -> dict[str, Any]:
        return {"shown": message, "score": self.scores.get(message.pk), "reading": reading.read(message)}
