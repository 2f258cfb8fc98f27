from django.contrib.auth import login
from django.contrib.auth.decorators import login_not_required
from django.core.exceptions import ValidationError
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import path

from spamweb.accounts import first_admin
from spamweb.dashboard.forms import SetupForm, show_errors


@login_not_required
def setup(request: HttpRequest, token: str) -> HttpResponse:
    if not first_admin.is_valid(token):
        return render(request, "setup_expired.html", status=404)
    form = SetupForm(request.POST or None)
    if form.is_valid():
        try:
            user = first_admin.redeem(token, form.cleaned_data["username"], form.cleaned_data["password"])
        except ValidationError as error:
            show_errors(form, error)
        else:
            if user:
                login(request, user)
            return redirect("home")
    return render(request, "setup.html", {"form": form})


urlpatterns = [
    path("setup/<str:token>/", setup, name="setup"),
]
