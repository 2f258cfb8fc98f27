"""Quarantine, History, the mail that waits in Junk, and the buttons on any list of mail."""

from collections.abc import Callable
from datetime import date, timedelta
from functools import partial

from csp.decorators import csp
from django import forms
from django.core.validators import MaxValueValidator, MinValueValidator
from django.db.models import Q, QuerySet
from django.http import Http404, HttpResponse
from django.shortcuts import render
from django.template.defaultfilters import pluralize
from django.urls import path
from django.views.decorators.clickjacking import xframe_options_sameorigin
from django.views.decorators.http import require_safe

from spamweb.accounts.models import User
from spamweb.corpus import searching
from spamweb.corpus.models import Label, Message
from spamweb.dashboard import reading
from spamweb.dashboard.access import Request, owned
from spamweb.dashboard.acting import Outcome, button
from spamweb.dashboard.listing import Listing
from spamweb.dashboard.paging import whole_numbers
from spamweb.errors import Problem
from spamweb.filtering import corrections
from spamweb.filtering.models import Receipt
from spamweb.filtering.trends import midnight
from spamweb.mailboxes import forgetting, quarantine, rescuing
from spamweb.mailboxes.corrections import correct_all

FRAME_POLICY = {
    "default-src": ["'none'"],
    "style-src": ["'unsafe-inline'"],
    "base-uri": ["'none'"],
    "form-action": ["'none'"],
    "frame-ancestors": ["'self'"],
    "sandbox": True,
}
_VERDICTS = {
    "inbox": ("Inbox", Q(verdict__outcome="inbox")),
    "quarantine": ("Held", Q(verdict__outcome="quarantine")),
    "junk": ("Junk", Q(verdict__outcome="junk")),
    "provider": ("Junked by provider", Q(secondopinion__isnull=False)),
    "corrected": ("Corrected by you", Q(label__source=Label.Source.DECISION)),
    "none": ("Imported", Q(verdict=None, secondopinion=None)),
}


def _day(label: str) -> forms.DateField:
    limits = [MinValueValidator(date(1970, 1, 2)), MaxValueValidator(date(9000, 1, 1))]
    return forms.DateField(label=label, required=False, validators=limits, widget=forms.DateInput({"type": "date"}))


class SearchForm(forms.Form):
    q = forms.CharField(label="Sender or subject", required=False, widget=forms.SearchInput({"data-key": "/"}))

    def narrow(self, mail: QuerySet[Message]) -> QuerySet[Message]:
        return searching.matching(mail, self.cleaned_data["q"])

    def find(self, mail: QuerySet[Message]) -> QuerySet[Message, int]:
        return (self.narrow(mail) if self.is_valid() else mail.none()).values_list("pk", flat=True)


class HistoryForm(SearchForm):
    verdict = forms.ChoiceField(
        choices=[("", "Any"), *((key, label) for key, (label, _) in _VERDICTS.items())], required=False
    )
    since, until = _day("From"), _day("To")

    def clean(self) -> None:
        since, until = self.cleaned_data.get("since"), self.cleaned_data.get("until")
        if since and until and since > until:
            self.add_error("until", "That is before the first day.")

    def narrow(self, mail: QuerySet[Message]) -> QuerySet[Message]:
        if verdict := self.cleaned_data["verdict"]:
            mail = mail.filter(_VERDICTS[verdict][1])
        if since := self.cleaned_data["since"]:
            mail = mail.filter(received_at__gte=midnight(since))
        if until := self.cleaned_data["until"]:
            mail = mail.filter(received_at__lt=midnight(until + timedelta(1)))
        return super().narrow(mail)


@require_safe
def held(request: Request, pk: int | None = None) -> HttpResponse:
    form = SearchForm(request.GET)
    ids = form.find(quarantine.likeliest_good_first(request.user))
    return Listing("quarantine", "mail/sort.html", ids, empties=True).respond(request, pk, lambda: {"form": form})


@require_safe
def history(request: Request, pk: int | None = None) -> HttpResponse:
    form = HistoryForm(request.GET)
    ids = form.find(searching.received(request.user))
    return Listing("history", "mail/sort.html", ids).respond(request, pk, lambda: {"form": form})


@require_safe
def rescue(request: Request, pk: int | None = None) -> HttpResponse:
    ids = rescuing.offered(request.user).values_list("message", flat=True)
    return Listing("rescue", "mail/sort.html", ids, empties=True).respond(request, pk)


@require_safe
@csp(FRAME_POLICY)  # type: ignore[arg-type]  # its types know of no view with arguments
@xframe_options_sameorigin
def formatted(request: Request, pk: int) -> HttpResponse:
    return render(request, "mail/formatted.html", {"html": reading.sanitised_html(owned(request, Message, pk))})


def _forget(user: User, messages: list[Message]) -> str:
    forgetting.forget(user, messages)
    return f"Forgot {len(messages)} message{pluralize(len(messages))}. Your mailbox is as it was."


_ACTIONS: dict[str, Callable[[User, list[Message]], Outcome]] = {
    "release": partial(correct_all, is_spam=False),
    "report": partial(correct_all, is_spam=True),
    "allow": partial(correct_all, is_spam=False, always=True),
    "block": partial(correct_all, is_spam=True, always=True),
    "good": partial(corrections.decide, kind=Receipt.Kind.MARK_GOOD),
    "spam": partial(corrections.decide, kind=Receipt.Kind.MARK_SPAM),
    "set_aside": corrections.set_aside,
    "forget": _forget,
}


@button("quarantine")
def decide(request: Request) -> Outcome:
    ids, act = whole_numbers(request.POST, "message"), _ACTIONS.get(request.POST.get("action", ""))
    if not ids or not act:
        raise Problem("Tick the messages first, then choose what to do with them.")
    messages = [message for message in searching.by_id(request.user, ids) if not message.ours]
    if not messages:
        raise Http404
    return act(request.user, messages)


urlpatterns = [
    path("quarantine/", held, name="quarantine"),
    path("quarantine/<int:pk>/", held, name="quarantine"),
    path("history/", history, name="history"),
    path("history/<int:pk>/", history, name="history"),
    path("rescue/", rescue, name="rescue"),
    path("rescue/<int:pk>/", rescue, name="rescue"),
    path("messages/decide/", decide, name="decide"),
    path("messages/<int:pk>/formatted/", formatted, name="formatted"),
]
