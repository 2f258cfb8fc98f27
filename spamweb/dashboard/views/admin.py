"""Everyone's model versions. An admin sees counts here, never mail."""

from django.contrib import messages
from django.db.models import Count
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path
from django.views.decorators.http import require_POST, require_safe

from spamweb.accounts.models import User
from spamweb.dashboard.access import Request, admin_only
from spamweb.dashboard.views.models import versions_context
from spamweb.errors import Problem
from spamweb.training import versions
from spamweb.training.models import ModelVersion


@admin_only
@require_safe
def users(request: Request) -> HttpResponse:
    everyone = User.objects.select_related("live__version").annotate(trained=Count("versions")).order_by("username")
    return render(request, "admin/users.html", {"everyone": everyone})


@admin_only
@require_safe
def user_models(request: Request, pk: int) -> HttpResponse:
    return render(request, "admin/models.html", versions_context(request, get_object_or_404(User, pk=pk)))


@admin_only
@require_POST
def roll_back(request: Request, pk: int) -> HttpResponse:
    version = get_object_or_404(ModelVersion, pk=pk)
    try:
        versions.roll_back(version)
    except Problem as problem:
        messages.error(request, str(problem))
    else:
        messages.success(request, f"Version {version.number} is live, and stays so until you lift the rollback.")
    return redirect("admin_user", version.user_id)


@admin_only
@require_POST
def lift(request: Request, pk: int) -> HttpResponse:
    versions.lift_rollback(get_object_or_404(User, pk=pk))
    messages.success(request, "The rollback is lifted: the newest version is live.")
    return redirect("admin_user", pk)


urlpatterns = [
    path("admin/", users, name="admin"),
    path("admin/users/<int:pk>/", user_models, name="admin_user"),
    path("admin/users/<int:pk>/lift/", lift, name="lift_rollback"),
    path("admin/versions/<int:pk>/roll-back/", roll_back, name="roll_back"),
]
