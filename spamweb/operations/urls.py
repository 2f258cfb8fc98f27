from django.conf import settings
from django.contrib.auth.decorators import login_not_required
from django.core.cache import cache
from django.db import Error as DatabaseError
from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from django.urls import path
from django.utils.crypto import constant_time_compare
from django.views.decorators.http import require_safe
from redis import RedisError

from spamweb.operations.models import Process


@login_not_required
@require_safe
def health(request: HttpRequest) -> HttpResponse:
    """Whether this process can serve pages. It is public, so it says no more."""
    failing = [name for name, works in (("database", _database_answers), ("redis", _cache_answers)) if not works()]
    return JsonResponse({"status": "failing" if failing else "ok", "failing": failing}, status=503 if failing else 200)


@login_not_required
@require_safe
def metrics(request: HttpRequest) -> HttpResponse:
    shown = request.headers.get("Authorization", "")
    if not (settings.METRICS_TOKEN and constant_time_compare(shown, f"Bearer {settings.METRICS_TOKEN}")):
        raise Http404
    from spamweb.operations.metrics import exposition

    return HttpResponse(exposition(), content_type="text/plain; version=0.0.4; charset=utf-8")


def _database_answers() -> bool:
    try:
        Process.objects.exists()
    except DatabaseError:
        return False
    return True


def _cache_answers() -> bool:
    try:
        cache.get("health")
    except RedisError:
        return False
    return True


urlpatterns = [
    path("health/", health, name="health"),
    path("health", health),
    path("metrics", metrics, name="metrics"),
]
