"""Adding a mailbox, with a password or through its provider's sign-in."""

from contextlib import suppress
from typing import Any

from django.contrib import messages
from django.core.exceptions import ValidationError
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import path, reverse
from django.utils.crypto import constant_time_compare
from django.views.decorators.http import require_POST, require_safe

from spamweb.audit import log
from spamweb.dashboard.access import Request
from spamweb.dashboard.forms import AccountForm, OAuthForm, show_errors
from spamweb.errors import Problem
from spamweb.mailboxes import lifecycle, oauth, providers
from spamweb.mailboxes.connection import fingerprint_shown_by
from spamweb.mailboxes.models import Account
from spamweb.mailboxes.trouble import CannotConnect, Untrusted


def connect(request: Request) -> HttpResponse:
    address = request.GET.get("address", "").strip()
    provider = providers.PROVIDERS.get(request.GET.get("provider", "")) or providers.for_address(address)
    form = AccountForm(request.POST or None, initial={"login": address, **(provider._asdict() if provider else {})})
    pinned = request.POST.get("pinned_certificate", "")
    context = {"form": form, "address": address, "provider": provider, "providers": providers.PROVIDERS}
    context |= {"issuer": provider and oauth.available().get(provider.oauth), "fingerprint": pinned, "pinned": pinned}
    if form.is_valid():
        details = dict(form.cleaned_data)
        password = details.pop("password")
        try:
            account = lifecycle.add_account(request.user, password=password, pinned_certificate=pinned, **details)
        except ValidationError as error:
            show_errors(form, error)
        except Problem as problem:
            form.add_error(problem.field if isinstance(problem, CannotConnect) else None, str(problem))
            context |= offer_to_pin(lifecycle.draft(request.user, **details), problem)
        else:
            return _connected(request, account)
    return render(request, "connect.html", context)


def offer_to_pin(account: Account, problem: Problem) -> dict[str, Any]:
    """Never for a large provider, whose certificate only an impostor would get wrong."""
    is_large = any(account.host == one.host and one.security == "tls" for one in providers.PROVIDERS.values())
    if isinstance(problem, Untrusted) and not is_large:
        with suppress(Problem):
            return {"fingerprint": fingerprint_shown_by(account), "pinned": ""}
    return {}


@require_POST
def begin_oauth(request: Request) -> HttpResponse:
    form = OAuthForm(request.POST)
    if not form.is_valid():
        messages.error(request, "Enter your address, with a provider whose sign-in the admin has set up.")
        return redirect("connect")
    key, login = form.cleaned_data["issuer"], form.cleaned_data["login"]
    url, request.session["oauth"] = oauth.begin(key, login, request.build_absolute_uri(reverse("finish_oauth")))
    # A link and not a redirect, since our content security policy keeps forms from leading to other sites.
    return render(request, "oauth.html", {"url": url, "issuer": oauth.ISSUERS[key], "login": login})


@require_safe
def finish_oauth(request: Request) -> HttpResponse:
    begun = request.session.pop("oauth", None)
    try:
        if not begun or not constant_time_compare(begun["state"], request.GET.get("state", "")):
            raise Problem("This sign-in was not started here, or has been used already. Start again.")
        if "code" not in request.GET:
            raise Problem(f"{oauth.ISSUERS[begun['issuer']].name} did not grant access.")
        fields = oauth.finish(begun, request.GET["code"])
        known = Account.objects.filter(user=request.user, host=fields["host"], login=fields["login"]).first()
        if not known:
            return _connected(request, lifecycle.add_account(request.user, **fields))
        lifecycle.reconnect(known, **fields)
    except (Problem, ValidationError) as error:
        messages.error(request, " ".join(error.messages) if isinstance(error, ValidationError) else str(error))
        return redirect("connect")
    messages.success(request, f"Signed in to {known.login} again.")
    return redirect("home")


def _connected(request: Request, account: Account) -> HttpResponse:
    log.record(request.user, log.Action.CONNECT)
    messages.success(request, f"Connected {account.login}. Nothing moves until you switch filtering on.")
    return redirect("home")


urlpatterns = [
    path("mailboxes/new/", connect, name="connect"),
    path("mailboxes/oauth/begin/", begin_oauth, name="begin_oauth"),
    path("mailboxes/oauth/", finish_oauth, name="finish_oauth"),
]
