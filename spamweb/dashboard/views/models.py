from typing import Any

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import path
from django.views.decorators.http import require_POST, require_safe

from spamweb.accounts.models import User
from spamweb.corpus import labels
from spamweb.dashboard.access import Request, owned
from spamweb.errors import Problem
from spamweb.jobs import queue
from spamweb.jobs.models import Job
from spamweb.training import encoder, fine_tuning, versions
from spamweb.training.models import ModelVersion, Tuning
from spamweb.training.retraining import request_training


@require_safe
def models(request: Request) -> HttpResponse:
    return render(request, "models.html", versions_context(request, request.user) | _tuning_context(request.user))


@require_safe
def tuning(request: Request) -> HttpResponse:
    return render(request, "parts/tuning.html", _tuning_context(request.user))


@require_POST
def tune(request: Request) -> HttpResponse:
    try:
        fine_tuning.request_tuning(request.user)
    except Problem as problem:
        messages.error(request, str(problem))
    return redirect("models")


@require_POST
def cancel_tuning(request: Request) -> HttpResponse:
    fine_tuning.cancel_tuning(request.user)
    messages.success(request, "Fine-tuning is cancelled. Your live model stays as it is.")
    return redirect("models")


@require_POST
def use_anyway(request: Request, pk: int) -> HttpResponse:
    version = owned(request, ModelVersion, pk)
    try:
        versions.overrule_gate(version)
    except Problem as problem:
        messages.error(request, str(problem))
    else:
        messages.success(request, f"Version {version.number} is live.")
    return redirect("models")


@require_POST
def train(request: Request) -> HttpResponse:
    if missing := labels.counts(request.user).missing:
        messages.error(request, missing)
    else:
        encoder.source().forget_failure()
        request_training(request.user)
    return redirect("home")


def versions_context(request: Request, owner: User) -> dict[str, Any]:
    page = Paginator(versions.history(owner), 25).get_page(request.GET.get("page"))
    return {"owner": owner, "page": page, "live": versions.live(owner), "counts": labels.counts(owner)}


def _tuning_context(user: User) -> dict[str, Any]:
    row = Tuning.objects.filter(user=user).only("started_at", "finished_at", "losses").first()
    losses = row.losses if row else []
    top = max(losses, default=0) or 1
    points = (f"{600 * n / max(len(losses) - 1, 1):.0f},{118 - 116 * loss / top:.0f}" for n, loss in enumerate(losses))
    return {
        "tuning": row,
        "curve": " ".join(points),
        "job": Job.objects.filter(user=user, kind=Job.Kind.TUNE, finished_at=None).order_by("pk").first(),
        "failure": queue.failed(user).filter(kind=Job.Kind.TUNE).first(),
        "can_tune": bool(encoder.fingerprint() and versions.live(user)),
    }


urlpatterns = [
    path("models/tuning/", tuning, name="tuning"),
    path("models/tuning/start/", tune, name="tune"),
    path("models/tuning/cancel/", cancel_tuning, name="cancel_tuning"),
    path("models/<int:pk>/use/", use_anyway, name="use_anyway"),
    path("models/", models, name="models"),
    path("models/train/", train, name="train"),
]
