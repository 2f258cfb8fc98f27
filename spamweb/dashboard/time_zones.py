"""Pages show times in the zone that spamweb.js reports in a cookie."""

from collections.abc import Callable
from functools import cache
from zoneinfo import available_timezones

from django.http import HttpRequest, HttpResponse
from django.utils import timezone

COOKIE = "spamweb_zone"

Handler = Callable[[HttpRequest], HttpResponse]


@cache
def names() -> list[str]:
    return sorted(available_timezones() - {"localtime", "Factory"} | {"UTC"})


def browser_time_zone(get_response: Handler) -> Handler:
    def middleware(request: HttpRequest) -> HttpResponse:
        name = request.COOKIES.get(COOKIE)
        with timezone.override(name if name and name in names() else None):
            return get_response(request)

    return middleware
