from typing import Any

from django import forms
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import path
from django.views.decorators.http import require_safe

from classifier.figures import Scores
from classifier.thresholds import Thresholds
from spamweb.accounts.models import User
from spamweb.dashboard import charts
from spamweb.dashboard.access import Request
from spamweb.dashboard.acting import button, tell
from spamweb.dashboard.views.first_run import PresetForm
from spamweb.errors import Problem
from spamweb.filtering import effects, thresholds
from spamweb.filtering.models import Receipt
from spamweb.filtering.thresholds import Preset
from spamweb.mailboxes import resorting
from spamweb.training import versions

LISTED = 15


class ThresholdsForm(forms.Form):
    """In percent."""

    quarantine = forms.DecimalField(label="Hold above (%)", min_value=0, max_value=100)
    junk = forms.DecimalField(label="Junk above (%)", min_value=0, max_value=100)

    @classmethod
    def showing(cls, cut_offs: Thresholds) -> "ThresholdsForm":
        return cls(initial={name: f"{100 * value:g}" for name, value in vars(cut_offs).items()})

    def clean(self) -> None:
        if not self.errors and self.cleaned_data["quarantine"] > self.cleaned_data["junk"]:
            raise forms.ValidationError("The threshold for holding cannot lie above the one for junk.")

    @property
    def thresholds(self) -> Thresholds:
        return Thresholds(**{name: float(value / 100) for name, value in self.cleaned_data.items()})


def edit(request: Request) -> HttpResponse:
    user, form = request.user, ThresholdsForm(request.POST or None)
    if form.is_valid():
        tell(request, thresholds.choose(user, form.thresholds))
        return redirect("thresholds")
    live, saved = versions.live(user), thresholds.current(user)
    if not (live and saved):
        return render(request, "thresholds.html")
    scores = versions.held_out(live.version)
    context = {
        "form": form if form.is_bound else ThresholdsForm.showing(saved),
        "presets": [(preset, preset.around(live.version.thresholds)) for preset in Preset],
        "preset": thresholds.preset_of(user),
        "bars": charts.histogram(scores),
        "ticks": charts.score_ticks(),
        "logit_range": charts.LOGIT_RANGE,
        "cuts": [charts.score_position(saved.quarantine), charts.score_position(saved.junk)],
    }
    return render(request, "thresholds.html", context | ({} if form.is_bound else _effect(user, scores, saved)))


@require_safe
def effect(request: Request) -> HttpResponse:
    form, live = ThresholdsForm(request.GET), versions.live(request.user)
    found = _effect(request.user, versions.held_out(live.version), form.thresholds) if live and form.is_valid() else {}
    return render(request, "thresholds/effect.html", {"form": form, **found})


@button("thresholds")
def choose_preset(request: Request) -> Receipt:
    form = PresetForm(request.POST)
    if not form.is_valid():
        raise Problem("Choose cautious, balanced or strict.")
    return thresholds.choose_preset(request.user, form.cleaned_data["preset"])


@require_safe
def sorted_mail(request: Request) -> HttpResponse:
    steps = resorting.steps(request.user)
    context: dict[str, Any] = {
        "tally": resorting.tally(steps),
        "listed": resorting.described(steps[:50]),
        "total": len(steps),
    }
    context |= {
        "most": resorting.MOST,
        "saved": thresholds.current(request.user),
        "since": effects.recent_since(request.user),
    }
    return render(request, "resort.html", context)


@button("thresholds")
def resort(request: Request) -> Receipt:
    return resorting.resort(request.user)


def _effect(user: User, scores: Scores, tried: Thresholds) -> dict[str, Any]:
    changed, changes = effects.changes(user, scores, thresholds.current(user) or tried, tried, LISTED)
    return {"effect": effects.effect(scores, tried), "changed": changed, "changes": changes}


urlpatterns = [
    path("thresholds/", edit, name="thresholds"),
    path("thresholds/effect/", effect, name="threshold_effect"),
    path("thresholds/preset/", choose_preset, name="choose_preset"),
    path("thresholds/sorted-mail/", sorted_mail, name="sorted_mail"),
    path("thresholds/sorted-mail/apply/", resort, name="resort"),
]
