"""Users and the audit log. An admin sees counts here, never mail or credentials."""

from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render
from django.urls import path
from django.views.decorators.http import require_safe

from spamweb.accounts import invitations
from spamweb.accounts.models import User
from spamweb.audit import log
from spamweb.audit.models import Entry
from spamweb.dashboard.access import Request, admin_only
from spamweb.dashboard.acting import button
from spamweb.dashboard.paging import page_of
from spamweb.dashboard.views.models import versions_context
from spamweb.errors import Problem
from spamweb.mailboxes.models import Account
from spamweb.training import versions
from spamweb.transfers import leaving


@admin_only
@require_safe
def users(request: Request) -> HttpResponse:
    sought = request.GET.get("q", "").replace("\0", "").strip()
    page = page_of(request, _everyone().filter(username__icontains=sought))
    return render(request, "admin/users.html", {"page": page, "sought": sought})


@admin_only
@require_safe
def user(request: Request, pk: int) -> HttpResponse:
    owner = get_object_or_404(_everyone(), pk=pk)
    return render(
        request, "admin/user.html", versions_context(request, owner) | {"heir": versions.newest_passed(owner)}
    )


@admin_only
@button("admin_user", with_pk=True)
@transaction.atomic
def disable(request: Request, pk: int) -> str:
    leaving.disable(other := _another(request, pk))
    log.record(request.user, log.Action.DISABLE, other)
    return f"{other} can no longer sign in, and their mail is left alone."


@admin_only
@button("admin_user", with_pk=True)
@transaction.atomic
def enable(request: Request, pk: int) -> str:
    leaving.enable(other := _another(request, pk))
    log.record(request.user, log.Action.ENABLE, other)
    return f"{other} can sign in again, and switch filtering back on."


@admin_only
@button("admin")
@transaction.atomic
def delete(request: Request, pk: int) -> str:
    other = _another(request, pk)
    if not invitations.is_waiting(other):
        leaving.require_name(other, request.POST.get("name", ""))
    leaving.delete(other)
    log.record(request.user, log.Action.DELETE, other)
    return f"Deleting {other}, with everything that is stored of them."


@admin_only
@require_safe
def audit(request: Request) -> HttpResponse:
    return render(request, "admin/audit.html", {"page": page_of(request, Entry.objects.order_by("-pk"))})


def _everyone() -> QuerySet[User]:
    facts = {
        "is_leaving": Exists(leaving.erasures().filter(user=OuterRef("pk"))),
        "is_invited": Exists(invitations.waiting().filter(pk=OuterRef("pk"))),
        "in_trouble": Exists(Account.objects.filter(user=OuterRef("pk")).exclude(trouble="", braked_at=None)),
    }
    return User.objects.select_related("live__version", "pause").annotate(**facts).order_by("username")


def _another(request: Request, pk: int) -> User:
    if pk == request.user.pk:
        raise Problem("Your own account is under Settings.")
    return get_object_or_404(User, pk=pk)


urlpatterns = [
    path("admin/", users, name="admin"),
    path("admin/audit/", audit, name="audit"),
    path("admin/users/<int:pk>/", user, name="admin_user"),
    path("admin/users/<int:pk>/disable/", disable, name="disable_user"),
    path("admin/users/<int:pk>/enable/", enable, name="enable_user"),
    path("admin/users/<int:pk>/delete/", delete, name="delete_user"),
]
