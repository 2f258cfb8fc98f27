"""Anyone's model versions: comparing two, and rolling back."""

from django.contrib import messages
from django.db import transaction
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.template.defaultfilters import pluralize
from django.urls import path
from django.views.decorators.http import require_safe

from spamweb.accounts.models import User
from spamweb.audit import log
from spamweb.dashboard import charts
from spamweb.dashboard.access import Request, admin_only
from spamweb.dashboard.acting import button
from spamweb.dashboard.paging import whole_numbers
from spamweb.dashboard.views.models import version_context
from spamweb.errors import Problem
from spamweb.mailboxes import rolling_back
from spamweb.training import comparing, spoiled, versions
from spamweb.training.models import ModelVersion


@admin_only
@require_safe
def version(request: Request, pk: int) -> HttpResponse:
    context = version_context(get_object_or_404(ModelVersion, pk=pk))
    return render(request, "version.html", context | {"as_admin": True})


@admin_only
@require_safe
def compare(request: Request, pk: int) -> HttpResponse:
    owner = get_object_or_404(User, pk=pk)
    pair = list(versions.history(owner).filter(pk__in=whole_numbers(request.GET, "version")).reverse())
    if len(pair) != 2:
        messages.error(request, "Tick two versions to compare.")
        return redirect("admin_user", pk)
    context = {"pair": pair, "roc": charts.roc(*(one.roc for one in pair)), "duel": comparing.on_the_same_mail(*pair)}
    return render(request, "admin/compare.html", context | {"owner": owner, "live": versions.live(owner)})


@admin_only
def roll_back(request: Request, pk: int) -> HttpResponse:
    target = get_object_or_404(ModelVersion, pk=pk)
    if request.method == "POST":
        try:
            messages.success(request, _roll_back(request, target))
        except Problem as problem:
            messages.error(request, str(problem))
        return redirect("admin_user", target.user_id)
    learned = spoiled.tally(target)
    context = {"moves": rolling_back.moves_after(target).count(), "labels": learned.total(), "kinds": learned.items()}
    return render(request, "admin/roll_back.html", context | {"version": target, "live": versions.live(target.user)})


@admin_only
@button("admin_user", with_pk=True)
@transaction.atomic
def lift(request: Request, pk: int) -> str:
    owner = get_object_or_404(User, pk=pk)
    versions.lift_rollback(owner)
    if not (live := versions.live(owner)):
        raise Problem(f"{owner} has no model.")
    log.record(request.user, log.Action.LIFT, owner, f"Version {live.version.number} is live")
    return f"The rollback is lifted: version {live.version.number} is live."


@transaction.atomic
def _roll_back(request: Request, target: ModelVersion) -> str:
    offers = {name: name in request.POST for name in ("put_back", "set_aside")}
    moved, aside = rolling_back.roll_back(target, **offers)
    effects = f"{moved:,} message{pluralize(moved)} put back, {aside:,} label{pluralize(aside)} set aside"
    log.record(request.user, log.Action.ROLL_BACK, target.user, f"To version {target.number}: {effects}")
    return f"Version {target.number} is live, and stays so until you lift the rollback. {effects}."


urlpatterns = [
    path("admin/users/<int:pk>/compare/", compare, name="compare"),
    path("admin/users/<int:pk>/lift/", lift, name="lift_rollback"),
    path("admin/versions/<int:pk>/", version, name="admin_version"),
    path("admin/versions/<int:pk>/roll-back/", roll_back, name="roll_back"),
]
