from allauth.account.decorators import reauthentication_required
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from spamweb.accounts import tokens
from spamweb.accounts.models import Token
from spamweb.audit import log
from spamweb.dashboard.access import Request, owned
from spamweb.errors import Problem


@reauthentication_required(allow_get=True)  # type: ignore[untyped-decorator]
def listing(request: Request) -> HttpResponse:
    secret = ""
    if request.method == "POST":
        try:
            secret = tokens.issue(request.user, request.POST.get("name", ""))
        except Problem as problem:
            messages.error(request, str(problem))
        else:
            log.record(request.user, log.Action.TOKEN_CREATED)
    # Shown in this answer itself, since a notice would be stored in the session.
    return render(request, "account/tokens.html", {"secret": secret, "tokens": request.user.tokens.order_by("-pk")})


@require_POST
def revoke(request: Request, pk: int) -> HttpResponse:
    token = owned(request, Token, pk)
    token.delete()
    log.record(request.user, log.Action.TOKEN_REVOKED)
    messages.success(request, f"Revoked “{token.name}”.")
    return redirect("tokens")
