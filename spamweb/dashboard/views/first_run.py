"""From a first model to filtering: a few questions, a trial on last month's mail, and the switch."""

from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import path
from django.views.decorators.http import require_safe

from spamweb.corpus import searching
from spamweb.dashboard.access import Request
from spamweb.dashboard.listing import Listing
from spamweb.dashboard.paging import whole_numbers
from spamweb.dashboard.views.mailboxes import switch_on
from spamweb.errors import Problem
from spamweb.filtering import effects, first_run, thresholds
from spamweb.filtering.thresholds import Preset
from spamweb.mailboxes.models import Account
from spamweb.training import versions

LISTED = 10


class PresetForm(forms.Form):
    preset = forms.TypedChoiceField(choices=[(preset, preset) for preset in Preset], coerce=Preset)


@require_safe
def review(request: Request, pk: int | None = None) -> HttpResponse:
    scores = first_run.questions(request.user)
    listing = Listing("review", "mail/answer.html", list(scores), empties=True, scores=scores)
    return listing.respond(request, pk, lambda: {"live": versions.live(request.user)})


def trial(request: Request) -> HttpResponse:
    user, form = request.user, PresetForm(request.POST)
    watched = Account.objects.filter(user=user, mode=Account.Mode.WATCH).order_by("pk")
    live = versions.live(user)
    if live is None:
        return render(request, "trial.html")
    if form.is_valid():
        thresholds.choose_preset(user, form.cleaned_data["preset"])
        return _finish(request, list(watched.filter(pk__in=whole_numbers(request.POST, "account"))))
    month = effects.last_month(user, versions.held_out(live.version))
    cut_offs = {preset: preset.around(live.version.thresholds) for preset in Preset}
    stopped = first_run.good_mail_stopped(month.scores, cut_offs[Preset.STRICT])
    worst = searching.by_id(user, list(stopped)[:LISTED])
    context = {
        "month": month,
        "presets": [(preset, effects.effect(month.scores, pair)) for preset, pair in cut_offs.items()],
        "preset": thresholds.preset_of(user) or Preset.BALANCED,
        "stopped": [(one, [pair.outcome(stopped[one.pk]) for pair in cut_offs.values()]) for one in worst],
        "more_stopped": len(stopped) - len(worst),
        "watched": watched,
    }
    return render(request, "trial.html", context)


def _finish(request: Request, accounts: list[Account]) -> HttpResponse:
    try:
        said = [switch_on(account) for account in accounts]
    except Problem as problem:
        messages.error(request, str(problem))
        return redirect("trial")
    messages.success(request, said[0] if said else "Saved your choice.")
    return redirect("home")


urlpatterns = [
    path("start/review/", review, name="review"),
    path("start/review/<int:pk>/", review, name="review"),
    path("start/trial/", trial, name="trial"),
]
