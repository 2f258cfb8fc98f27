from typing import Any

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import path
from django.views.decorators.http import require_POST, require_safe

from spamweb.dashboard.access import Request
from spamweb.dashboard.forms import ThresholdsForm
from spamweb.filtering import thresholds
from spamweb.filtering.effects import effect as effect_of
from spamweb.training import versions


def edit(request: Request) -> HttpResponse:
    form = ThresholdsForm(request.POST or None)
    if form.is_valid():
        thresholds.choose(request.user, form.thresholds)
        messages.success(request, "Saved. They apply to new mail, and stay when the model is retrained.")
        return redirect("thresholds")
    return render(request, "thresholds.html", _context(request, form))


@require_safe
def effect(request: Request) -> HttpResponse:
    return render(request, "parts/effect.html", _context(request, ThresholdsForm(request.GET)))


@require_POST
def reset(request: Request) -> HttpResponse:
    thresholds.follow_the_model(request.user)
    messages.success(request, "Your thresholds follow the model's suggestion again.")
    return redirect("thresholds")


def _context(request: Request, form: ThresholdsForm) -> dict[str, Any]:
    live, own = versions.live(request.user), thresholds.own(request.user)
    context: dict[str, Any] = {"live": live, "own": own, "form": form}
    if live and not form.is_bound:
        current = own or live.version.thresholds
        context |= {
            "form": ThresholdsForm.showing(current),
            "effect": effect_of(versions.held_out(live.version), current),
        }
    elif live and form.is_valid():
        context["effect"] = effect_of(versions.held_out(live.version), form.thresholds)
    return context


urlpatterns = [
    path("thresholds/", edit, name="thresholds"),
    path("thresholds/effect/", effect, name="threshold_effect"),
    path("thresholds/reset/", reset, name="reset_thresholds"),
]
