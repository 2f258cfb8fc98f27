from collections.abc import Callable
from typing import Any

from django.contrib.auth.middleware import LoginRequiredMiddleware
from django.http import HttpRequest, HttpResponse
from django.urls import reverse
from django.utils.cache import add_never_cache_headers
from django_htmx.http import HttpResponseClientRedirect


class SignInRequired(LoginRequiredMiddleware):
    """Every view is private unless it says otherwise, and no page is left in a browser's cache."""

    def process_view(self, request: HttpRequest, *view: Any) -> Any:
        is_api = request.resolver_match and request.resolver_match.namespace == "api"  # it takes tokens instead
        return None if is_api else super().process_view(request, *view)

    def handle_no_permission(self, request: HttpRequest, view_func: Callable[..., Any]) -> Any:
        if getattr(request, "htmx", False):  # or the sign-in page would be swapped into a corner of the old one
            return HttpResponseClientRedirect(reverse("account_login"))
        return super().handle_no_permission(request, view_func)

    def process_response(self, request: HttpRequest, response: HttpResponse) -> HttpResponse:
        add_never_cache_headers(response)
        return response
