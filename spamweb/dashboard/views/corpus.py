"""What the models learn from."""

from typing import Any

from django import forms
from django.db.models import Q, QuerySet
from django.http import HttpResponse
from django.template.defaultfilters import pluralize
from django.urls import path
from django.views.decorators.http import require_safe

from spamweb.corpus import labels, searching
from spamweb.corpus.models import Label, Message
from spamweb.dashboard.access import Request
from spamweb.dashboard.acting import button
from spamweb.dashboard.listing import Listing
from spamweb.dashboard.views.mail import SearchForm
from spamweb.filtering import corrections, effects

MOST_DOUBTED = 200

_COUNTING = Q(outgoing=False, label__set_aside=False)
_SHELVES = {
    "": ("All labelled mail", Q(label__isnull=False)),
    "good": ("Good mail", _COUNTING & Q(label__is_spam=False)),
    "spam": ("Spam", _COUNTING & Q(label__is_spam=True)),
    "sent": ("Sent mail", Q(outgoing=True)),
    "aside": ("Left out of training", Q(pk__in=Label.objects.filter(set_aside=True).values("pk"))),
    "unlabelled": ("No label yet", Q(label=None, ours=False)),
}


class CorpusForm(SearchForm):
    show = forms.ChoiceField(choices=[(key, label) for key, (label, _) in _SHELVES.items()], required=False)

    def narrow(self, mail: QuerySet[Message]) -> QuerySet[Message]:
        return super().narrow(mail.filter(_SHELVES[self.cleaned_data["show"]][1]))


@require_safe
def corpus(request: Request, pk: int | None = None) -> HttpResponse:
    user, form = request.user, CorpusForm(request.GET)

    def totals() -> dict[str, Any]:
        aside = Label.objects.filter(user=user, set_aside=True).count()
        return {"form": form, "counts": labels.counts(user), "aside": aside}

    return Listing("corpus", "mail/label.html", form.find(searching.newest(user))).respond(request, pk, totals)


@require_safe
def mislabelled(request: Request, pk: int | None = None) -> HttpResponse:
    scores = effects.doubted(request.user, MOST_DOUBTED)
    return Listing("mislabelled", "mail/label.html", list(scores), empties=True, scores=scores).respond(request, pk)


@button("corpus")
def bring_back(request: Request) -> str:
    count = corrections.bring_back(request.user)
    return f"Your next model learns from {count:,} more label{pluralize(count)}."


urlpatterns = [
    path("corpus/", corpus, name="corpus"),
    path("corpus/<int:pk>/", corpus, name="corpus"),
    path("corpus/mislabelled/", mislabelled, name="mislabelled"),
    path("corpus/mislabelled/<int:pk>/", mislabelled, name="mislabelled"),
    path("corpus/bring-back/", bring_back, name="bring_back"),
]
