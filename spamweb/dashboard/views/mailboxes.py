from django.contrib import messages
from django.core.exceptions import ValidationError
from django.db.models import Count, Q
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import path
from django.views.decorators.http import require_POST

from spamweb.dashboard.access import Request, owned
from spamweb.dashboard.forms import AccountForm, ReconnectForm, show_errors
from spamweb.errors import Problem
from spamweb.mailboxes import lifecycle
from spamweb.mailboxes.connection import CannotConnect
from spamweb.mailboxes.models import Account


def connect(request: Request) -> HttpResponse:
    form = AccountForm(request.POST or None)
    if form.is_valid():
        try:
            account = lifecycle.add_account(request.user, **form.cleaned_data)
        except ValidationError as error:
            show_errors(form, error)
        except Problem as problem:
            form.add_error(problem.field if isinstance(problem, CannotConnect) else None, str(problem))
        else:
            messages.success(request, f"Connected {account.login}. Nothing moves until you switch filtering on.")
            return redirect("home")
    return render(request, "connect.html", {"form": form})


def details(request: Request, pk: int) -> HttpResponse:
    account = owned(request, Account, pk)
    form = ReconnectForm(request.POST if request.method == "POST" else None)
    if form.is_valid():
        try:
            lifecycle.reconnect(account, form.cleaned_data["password"])
        except Problem as problem:
            form.add_error(None, str(problem))
        else:
            messages.success(request, "The connection works, and the list of folders is up to date.")
            return redirect("mailbox", pk)
    folders = account.folders.annotate(known=Count("copy", filter=Q(copy__gone=False))).order_by("pk")
    return render(request, "mailbox.html", {"account": account, "folders": folders, "form": form})


@require_POST
def start_filtering(request: Request, pk: int) -> HttpResponse:
    try:
        lifecycle.start_filtering(owned(request, Account, pk))
    except Problem as problem:
        messages.error(request, f"Filtering is still off. {problem}")
    else:
        messages.success(request, "Filtering is on for mail that arrives from now on.")
    return redirect("home")


@require_POST
def stop_filtering(request: Request, pk: int) -> HttpResponse:
    lifecycle.stop_filtering(owned(request, Account, pk))
    messages.success(request, "Filtering is off. New mail is scored, but stays where it is.")
    return redirect("home")


@require_POST
def import_again(request: Request, pk: int) -> HttpResponse:
    lifecycle.request_import(owned(request, Account, pk))
    return redirect("home")


@require_POST
def disconnect(request: Request, pk: int) -> HttpResponse:
    account = owned(request, Account, pk)
    lifecycle.remove_account(account)
    messages.success(request, f"Disconnected {account.login}. All mail stays where it is.")
    return redirect("home")


urlpatterns = [
    path("mailboxes/new/", connect, name="connect"),
    path("mailboxes/<int:pk>/", details, name="mailbox"),
    path("mailboxes/<int:pk>/filter/", start_filtering, name="start_filtering"),
    path("mailboxes/<int:pk>/watch/", stop_filtering, name="stop_filtering"),
    path("mailboxes/<int:pk>/import/", import_again, name="import_again"),
    path("mailboxes/<int:pk>/disconnect/", disconnect, name="disconnect"),
]
