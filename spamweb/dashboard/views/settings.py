"""Pausing, and leaving."""

from django.contrib import messages
from django.contrib.auth import logout
from django.db import transaction
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import path
from django.views.decorators.http import require_POST, require_safe

from spamweb.audit import log
from spamweb.dashboard.access import Request
from spamweb.dashboard.acting import button
from spamweb.errors import Problem
from spamweb.mailboxes import pausing
from spamweb.mailboxes.models import Account
from spamweb.transfers import leaving


@require_safe
def settings(request: Request) -> HttpResponse:
    accounts = Account.objects.filter(user=request.user).select_related("user__pause").order_by("pk")
    return render(request, "settings.html", {"accounts": accounts})


@button("settings")
def pause(request: Request) -> None:
    pausing.pause(request.user)
    log.record(request.user, log.Action.PAUSE)


@button("settings")
def resume(request: Request) -> str:
    pausing.resume(request.user)
    log.record(request.user, log.Action.RESUME)
    return "spamweb is back at work. Mail that came meanwhile stays where it is."


@require_POST
def delete_account(request: Request) -> HttpResponse:
    try:
        with transaction.atomic():
            leaving.require_name(request.user, request.POST.get("name", ""))
            leaving.delete(request.user)
            log.record(request.user, log.Action.DELETE)
    except Problem as problem:
        messages.error(request, str(problem))
        return redirect("settings")
    logout(request)
    messages.success(request, "Your account is closed, and its data is being deleted. Your mailbox is as it was.")
    return redirect("account_login")


urlpatterns = [
    path("settings/", settings, name="settings"),
    path("settings/pause/", pause, name="pause"),
    path("settings/resume/", resume, name="resume"),
    path("settings/delete/", delete_account, name="delete_account"),
]
