from django import forms
from django.conf import settings
from django.contrib.auth import login
from django.contrib.auth.decorators import login_not_required
from django.core.exceptions import ValidationError
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import path, reverse

from spamweb.accounts import invitations
from spamweb.audit import log
from spamweb.dashboard.access import Request, admin_only
from spamweb.dashboard.forms import NewPasswordForm, show_errors, verbatim


class InvitationForm(forms.Form):
    username = forms.CharField(max_length=150, widget=verbatim(autocomplete="off", autofocus=True))
    admin = forms.BooleanField(label="Make them an admin", required=False)


@admin_only
def invite(request: Request) -> HttpResponse:
    form = InvitationForm(request.POST or None, initial={"username": request.GET.get("name", "")})
    context: dict[str, object] = {"form": form, "days": invitations.VALID_FOR.days}
    if form.is_valid():
        try:
            user, token = invitations.invite(form.cleaned_data["username"], admin=form.cleaned_data["admin"])
        except ValidationError as error:
            form.add_error("username", error.messages[0])
        else:
            log.record(request.user, log.Action.INVITE, user, "As an admin" if user.is_staff else "")
            context |= {"invited": user, "link": settings.PUBLIC_URL + reverse("join", args=[token])}
    return render(request, "admin/invite.html", context)


@login_not_required
def join(request: HttpRequest, token: str) -> HttpResponse:
    user = invitations.invited(token)
    if user is None:
        return render(request, "link_expired.html", {"remedy": "Ask your admin for a new invitation."}, status=404)
    form = NewPasswordForm(request.POST or None)
    if form.is_valid():
        try:
            if invitations.accept(user, form.cleaned_data["password"]):
                log.record(user, log.Action.JOIN)
                login(request, user)
            return redirect("home")
        except ValidationError as error:
            show_errors(form, error)
    return render(request, "join.html", {"form": form, "name": user.username})


urlpatterns = [
    path("admin/invite/", invite, name="invite"),
    path("join/<str:token>/", join, name="join"),
]
