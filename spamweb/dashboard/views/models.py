from typing import Any

from django.db.models import Count
from django.http import HttpResponse
from django.shortcuts import render
from django.urls import path
from django.views.decorators.http import require_safe

from spamweb.accounts.models import User
from spamweb.audit import log
from spamweb.corpus import labels
from spamweb.dashboard import charts
from spamweb.dashboard.access import Request, owned
from spamweb.dashboard.acting import button
from spamweb.dashboard.paging import page_of
from spamweb.errors import Problem
from spamweb.filtering import effects
from spamweb.jobs import queue
from spamweb.jobs.models import Job
from spamweb.training import encoder, fine_tuning, versions
from spamweb.training.models import ModelVersion, Tuning
from spamweb.training.retraining import request_training

_DECIDERS = {
    "you": "Your own decision",
    "rule": "Your rules",
    "correction": "Likeness to mail you corrected",
    "sender": "People you have written to",
    "mlp": "The MLP alone",
    "bert": "The MLP with BERT",
    "limit": "Too large to read in full",
}


@require_safe
def models(request: Request) -> HttpResponse:
    decided = dict(effects.recent(request.user).values_list("decided_by").annotate(count=Count("*")))
    total = sum(decided.values())
    deciders = [(label, effects.Share(decided[key], total)) for key, label in _DECIDERS.items() if key in decided]
    context = versions_context(request, request.user) | _progress(request.user)
    return render(request, "models.html", context | {"deciders": deciders})


@require_safe
def version(request: Request, pk: int) -> HttpResponse:
    return render(request, "version.html", version_context(owned(request, ModelVersion, pk)))


@require_safe
def progress(request: Request) -> HttpResponse:
    context = _progress(request.user)
    if not context["training"] and not context["job"]:  # the list of versions is out of date too
        return HttpResponse(headers={"HX-Refresh": "true"})
    return render(request, "models/progress.html", context)


@button("models")
def tune(request: Request) -> None:
    fine_tuning.request_tuning(request.user)


@button("models")
def cancel_tuning(request: Request) -> str:
    fine_tuning.cancel_tuning(request.user)
    return "Fine-tuning is cancelled. Your live model stays as it is."


@button("models")
def use_anyway(request: Request, pk: int) -> str:
    chosen = owned(request, ModelVersion, pk)
    versions.overrule_gate(chosen)
    log.record(request.user, log.Action.OVERRULE, detail=f"Version {chosen.number}")
    return f"Version {chosen.number} is live."


@button("models")
def train(request: Request) -> None:
    if missing := labels.counts(request.user).missing:
        raise Problem(missing)
    encoder.source().forget_failure()
    request_training(request.user)


def versions_context(request: Request, owner: User) -> dict[str, Any]:
    page = page_of(request, versions.history(owner).defer("roc", "details"), 25)
    return {"owner": owner, "page": page, "live": versions.live(owner), "counts": labels.counts(owner)}


def version_context(shown: ModelVersion) -> dict[str, Any]:
    return {
        "version": versions.history(shown.user).get(pk=shown.pk),
        "live": versions.live(shown.user),
        "roc": charts.roc(shown.roc),
    }


def _progress(user: User) -> dict[str, Any]:
    row = Tuning.objects.filter(user=user).only("started_at", "finished_at", "losses").first()
    losses = row.losses if row else []
    top = max(losses, default=0) or 1
    points = (f"{600 * n / max(len(losses) - 1, 1):.0f},{118 - 116 * loss / top:.0f}" for n, loss in enumerate(losses))
    return {
        "training": queue.pending(user).filter(kind=Job.Kind.TRAIN).first(),
        "training_failure": queue.failed(user).filter(kind=Job.Kind.TRAIN).first(),
        "tuning": row,
        "curve": " ".join(points),
        "job": Job.objects.filter(user=user, kind=Job.Kind.TUNE, finished_at=None).order_by("pk").first(),
        "failure": queue.failed(user).filter(kind=Job.Kind.TUNE).first(),
        "can_tune": bool(encoder.fingerprint() and versions.live(user)),
    }


urlpatterns = [
    path("models/", models, name="models"),
    path("models/progress/", progress, name="training_progress"),
    path("models/train/", train, name="train"),
    path("models/tuning/start/", tune, name="tune"),
    path("models/tuning/cancel/", cancel_tuning, name="cancel_tuning"),
    path("models/<int:pk>/", version, name="version"),
    path("models/<int:pk>/use/", use_anyway, name="use_anyway"),
]
