"""A user's own address. It counts only once they have opened a link that was sent to it."""

import logging

from allauth.account.decorators import reauthentication_required
from allauth.decorators import rate_limit
from django import forms
from django.conf import settings
from django.contrib import messages
from django.core import signing
from django.core.exceptions import ValidationError
from django.core.mail import send_mail
from django.http import Http404, HttpResponse
from django.shortcuts import redirect, render
from django.template.loader import render_to_string
from django.urls import reverse

from spamweb.accounts import users
from spamweb.dashboard.access import Request

LINK_SECONDS = 24 * 3600

log = logging.getLogger(__name__)


class AddressForm(forms.Form):
    address = forms.EmailField(label="New address", max_length=254)


@rate_limit(action="manage_email")  # type: ignore[untyped-decorator]
@reauthentication_required(allow_get=True)  # type: ignore[untyped-decorator]
def change(request: Request) -> HttpResponse:
    form = AddressForm(request.POST or None)
    if settings.CAN_SEND_MAIL and form.is_valid():
        address = form.cleaned_data["address"]
        link = settings.PUBLIC_URL + reverse("confirm_address", args=[_signer(request).sign_object(address)])
        text = render_to_string("account/email/confirm_address.txt", {"name": request.user.username, "link": link})
        try:
            send_mail("Confirm your address for spamweb", text, None, [address])
        except OSError as error:
            log.error("A confirmation could not be sent: %s", type(error).__name__)
            form.add_error(None, "The mail could not be sent. Check the address, or ask your admin.")
        else:
            messages.success(request, f"Open the link that we sent to {address}. It works for a day.")
            return redirect("account_email")
    return render(request, "account/address.html", {"form": form})


def confirm(request: Request, key: str) -> HttpResponse:
    try:
        address = _signer(request).unsign_object(key, max_age=LINK_SECONDS)
    except signing.BadSignature as error:
        raise Http404 from error
    if request.method != "POST":
        return render(request, "account/address.html", {"confirming": address})
    try:
        users.set_address(request.user, address)
    except ValidationError as error:
        messages.error(request, " ".join(error.messages))
    else:
        messages.success(request, f"Your address is now {request.user.email}.")
    return redirect("account_email")


def _signer(request: Request) -> signing.TimestampSigner:
    """A link is for one user, and ends when their address changes."""
    return signing.TimestampSigner(salt=f"address:{request.user.pk}:{request.user.email}")
