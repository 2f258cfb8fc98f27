from django.contrib import messages
from django.db.models import Count
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import path
from django.views.decorators.http import require_POST

from spamweb.audit import log
from spamweb.dashboard.access import Request, owned
from spamweb.dashboard.acting import button
from spamweb.dashboard.forms import FoldersForm, ReconnectForm
from spamweb.dashboard.views.connecting import offer_to_pin
from spamweb.digest.models import Schedule
from spamweb.errors import Problem
from spamweb.mailboxes import lifecycle, oauth
from spamweb.mailboxes.models import Account, Copy, Stumble


def details(request: Request, pk: int) -> HttpResponse:
    account = owned(request, Account, pk)
    form = ReconnectForm(request.POST if request.method == "POST" else None)
    offer = {}
    if form.is_valid():
        pinned = form.cleaned_data["pinned_certificate"] or account.pinned_certificate
        try:
            lifecycle.reconnect(account, form.cleaned_data["password"], pinned_certificate=pinned)
        except Problem as problem:
            form.add_error(None, str(problem))
            offer = offer_to_pin(account, problem)
            account.refresh_from_db()
        else:
            messages.success(request, "The connection works, and the list of folders is up to date.")
            return redirect("mailbox", pk)
    set_aside = Stumble.objects.filter(folder__account=account, retry_at__isnull=False).select_related("folder")
    present = Copy.objects.filter(folder__in=account.folders.all(), gone=False)
    sizes = dict(present.values_list("folder").annotate(count=Count("*")))
    context = {
        "account": account,
        "form": form,
        "folders": [(folder, sizes.get(folder.pk, 0)) for folder in account.folders.order_by("pk")],
        "folders_form": FoldersForm(account),
        "issuer": oauth.available().get(account.oauth),
        "set_aside": set_aside.order_by("-pk")[:20],
    }
    return render(request, "mailbox.html", context | offer)


@require_POST
def choose_folders(request: Request, pk: int) -> HttpResponse:
    account = owned(request, Account, pk)
    form = FoldersForm(account, request.POST)
    try:
        if not form.is_valid():
            raise Problem(" ".join(map(str, form.non_field_errors())) or "That folder is no longer there.")
        lifecycle.choose_folders(account, form.roles)
    except Problem as problem:
        messages.error(request, f"The folders are as they were. {problem}")
    else:
        messages.success(request, "Saved your choice of folders.")
    return redirect("mailbox", pk)


@require_POST
def switch_rescue(request: Request, pk: int, on: bool) -> HttpResponse:
    owned(request, Account, pk).change(rescues=on)
    messages.success(request, "Rescue is now automatic." if on else "spamweb now asks before it rescues mail.")
    return redirect("mailbox", pk)


def switch_on(account: Account) -> str:
    try:
        lifecycle.start_filtering(account)
    except Problem as problem:
        raise Problem(f"Filtering is still off. {problem}") from problem
    log.record(account.user, log.Action.FILTER)
    return "Filtering is on for mail that arrives from now on."


@button("home")
def start_filtering(request: Request, pk: int) -> str:
    return switch_on(owned(request, Account, pk))


@button("home")
def stop_filtering(request: Request, pk: int) -> str:
    lifecycle.stop_filtering(owned(request, Account, pk))
    log.record(request.user, log.Action.WATCH)
    return "Filtering is off. New mail is scored, but stays where it is."


@button("home")
def import_again(request: Request, pk: int) -> None:
    lifecycle.request_import(owned(request, Account, pk))


@button("home")
def disconnect(request: Request, pk: int) -> str:
    account = owned(request, Account, pk)
    had_digest = Schedule.objects.filter(account=account).exists()
    lifecycle.remove_account(account)
    log.record(request.user, log.Action.DISCONNECT)
    return (
        f"Disconnected {account.login}. All mail stays where it is."
        + " Your digest went there, and is now off." * had_digest
    )


urlpatterns = [
    path("mailboxes/<int:pk>/", details, name="mailbox"),
    path("mailboxes/<int:pk>/filter/", start_filtering, name="start_filtering"),
    path("mailboxes/<int:pk>/watch/", stop_filtering, name="stop_filtering"),
    path("mailboxes/<int:pk>/folders/", choose_folders, name="choose_folders"),
    path("mailboxes/<int:pk>/rescue/", switch_rescue, {"on": True}, name="start_rescuing"),
    path("mailboxes/<int:pk>/ask-first/", switch_rescue, {"on": False}, name="stop_rescuing"),
    path("mailboxes/<int:pk>/import/", import_again, name="import_again"),
    path("mailboxes/<int:pk>/disconnect/", disconnect, name="disconnect"),
]
