"""The digest's schedule, and the pages that its links lead to."""

from typing import Any

from django import forms
from django.conf import settings
from django.contrib import messages
from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import path
from django.utils import timezone

from spamweb.accounts.models import User
from spamweb.dashboard import reading, time_zones
from spamweb.dashboard.access import Request
from spamweb.dashboard.acting import button
from spamweb.digest import links, sending
from spamweb.digest.models import Schedule
from spamweb.errors import Problem
from spamweb.filtering import receipts
from spamweb.jobs import queue
from spamweb.jobs.models import Job
from spamweb.mailboxes import quarantine
from spamweb.mailboxes.corrections import correct_all
from spamweb.mailboxes.models import Account
from spamweb.mailboxes.receipts import undo

BY_MAIL = "mail"
_HOURS = [(hour, f"{hour:02}:00") for hour in range(24)]


class ScheduleForm(forms.Form):
    where = forms.ChoiceField(label="Deliver it")
    address = forms.EmailField(label="Address", required=False)
    weekdays = forms.TypedMultipleChoiceField(
        label="Days",
        choices=Schedule.WEEKDAYS,
        coerce=int,
        widget=forms.CheckboxSelectMultiple,
        error_messages={"required": "Choose at least one day."},
    )
    hour = forms.TypedChoiceField(label="At", choices=_HOURS, coerce=int)
    again = forms.TypedChoiceField(
        label="And again at", choices=[("", "Just once"), *_HOURS], coerce=int, required=False, empty_value=None
    )
    time_zone = forms.ChoiceField(choices=lambda: [(name, name.replace("_", " ")) for name in time_zones.names()])

    def __init__(self, user: User, schedule: Schedule | None, data: Any = None) -> None:
        super().__init__(data, initial=_initial(user, schedule))
        accounts = Account.objects.filter(user=user).order_by("pk")
        self.ways = [(str(account.pk), f"Straight into the inbox of {account.login}") for account in accounts]
        self.ways += [(BY_MAIL, "By mail, to an address")] * settings.CAN_SEND_MAIL
        self.fields["where"] = forms.ChoiceField(label="Deliver it", choices=self.ways)

    def clean(self) -> None:
        if self.cleaned_data.get("where") == BY_MAIL and self.cleaned_data.get("address") == "":
            self.add_error("address", "Enter the address to send it to.")

    def schedule(self) -> dict[str, Any]:
        data = self.cleaned_data
        way = {"address": data["address"]} if data["where"] == BY_MAIL else {"account_id": int(data["where"])}
        hours = sorted({data["hour"], data["again"]} - {None})
        return {"weekdays": data["weekdays"], "hours": hours, "time_zone": data["time_zone"], **way}


def _initial(user: User, saved: Schedule | None) -> dict[str, Any]:
    if saved is None:
        return {
            "address": user.email,
            "weekdays": list(range(7)),
            "hour": 8,
            "time_zone": timezone.get_current_timezone_name(),
        }
    hours = dict(zip(("hour", "again"), saved.hours, strict=False))
    return vars(saved) | hours | {"where": saved.account_id or BY_MAIL}


def schedule(request: Request) -> HttpResponse:
    saved = Schedule.objects.filter(user=request.user).first()
    form = ScheduleForm(request.user, saved, request.POST or None)
    if form.is_valid():
        sending.set_schedule(request.user, **form.schedule())
        messages.success(request, "Saved your schedule.")
        return redirect("digest")
    failure = queue.failed(request.user).filter(kind=Job.Kind.DIGEST).first()
    context = {"form": form, "schedule": saved, "failure": failure, "can_mail": settings.CAN_SEND_MAIL}
    return render(request, "digest.html", context | {"days": links.VALID_FOR.days})


@button("digest")
def send_now(request: Request) -> str:
    sending.request_now(request.user)
    return "A digest of all your held mail is on its way."


@button("digest")
def switch_off(request: Request) -> str:
    sending.stop(request.user)
    return "You get no more digests."


@login_not_required
def linked_message(request: HttpRequest, token: str) -> HttpResponse:
    """Scanners open every link in a message, so nothing happens until a button is pressed."""
    message = links.message_of(token)
    if message is None:
        return _expired(request)
    is_held = quarantine.held(message.user).filter(pk=message.pk).exists()
    # The link can take back what it did, and nothing that was done elsewhere.
    key, action = f"digest:{message.pk}", request.POST.get("action")
    own = receipts.listed(message.user).filter(pk=request.session.get(key, 0), undone_at=None).first()
    if action:
        try:
            if is_held and action in ("release", "report"):
                request.session[key] = correct_all(message.user, [message], is_spam=action == "report").pk
            elif own and action == "undo":
                undo(own)
        except Problem as problem:
            messages.error(request, str(problem))
        return redirect("digest_message", token)
    context = {"shown": message, "receipt": own, "reading": reading.read(message) if is_held else None}
    return render(request, "digest/message.html", context)


@login_not_required
def linked_stop(request: HttpRequest, token: str) -> HttpResponse:
    user = links.user_of(token)
    if user is None:
        return _expired(request)
    if request.method == "POST":
        sending.stop(user)
        return redirect("digest_stop", token)
    return render(request, "digest/stop.html", {"is_on": Schedule.objects.filter(user=user).exists()})


def _expired(request: HttpRequest) -> HttpResponse:
    remedy = f"A digest's links last {links.VALID_FOR.days} days. Held mail still waits in your quarantine."
    return render(request, "link_expired.html", {"remedy": remedy}, status=404)


urlpatterns = [
    path("digest/", schedule, name="digest"),
    path("digest/send/", send_now, name="send_digest"),
    path("digest/off/", switch_off, name="switch_digest_off"),
    path("digest/message/<str:token>/", linked_message, name="digest_message"),
    path("digest/stop/<str:token>/", linked_stop, name="digest_stop"),
]
