"""Lets anyone into the demo, and keeps real mailboxes out of it."""

from collections.abc import Callable

from django.contrib import messages
from django.contrib.auth import login
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse

from spamweb.accounts.models import User
from spamweb.demo.seeding import NAME, PASSWORD

Handler = Callable[[HttpRequest], HttpResponse]


def welcome(get_response: Handler) -> Handler:
    def middleware(request: HttpRequest) -> HttpResponse:
        if request.method == "POST" and request.path in (reverse("connect"), reverse("begin_oauth")):
            messages.error(request, "The demo takes no real mailbox. Stop it, and run “spamweb serve” for that.")
            return redirect("connect")
        visitor = None if request.user.is_authenticated else User.objects.filter(username=NAME, is_active=True).first()
        if visitor and request.path == reverse("home"):
            login(request, visitor)
        elif visitor and request.path == reverse("account_login") and request.method == "GET":
            messages.info(request, f"In this demo, the name is “{NAME}” and the password is “{PASSWORD}”.")
        return get_response(request)

    return middleware
