from typing import Any

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import path
from django.views.decorators.http import require_POST, require_safe

from spamweb.accounts.models import User
from spamweb.corpus import labels
from spamweb.dashboard.access import Request
from spamweb.training import versions
from spamweb.training.retraining import request_training


@require_safe
def models(request: Request) -> HttpResponse:
    return render(request, "models.html", versions_context(request, request.user))


@require_POST
def train(request: Request) -> HttpResponse:
    if missing := labels.counts(request.user).missing:
        messages.error(request, missing)
    else:
        request_training(request.user)
    return redirect("home")


def versions_context(request: Request, owner: User) -> dict[str, Any]:
    page = Paginator(versions.history(owner), 25).get_page(request.GET.get("page"))
    return {"owner": owner, "page": page, "live": versions.live(owner), "counts": labels.counts(owner)}


urlpatterns = [
    path("models/", models, name="models"),
    path("models/train/", train, name="train"),
]
