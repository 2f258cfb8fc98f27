from typing import Any

from django.conf import settings
from django.http import HttpResponse
from django.shortcuts import render
from django.urls import path
from django.views.decorators.http import require_safe

from spamweb.accounts.models import User
from spamweb.corpus import labels
from spamweb.dashboard.access import Request
from spamweb.jobs import queue
from spamweb.jobs.models import Job
from spamweb.mailboxes import rescuing
from spamweb.mailboxes.models import Account, Stumble
from spamweb.training import versions


@require_safe
def home(request: Request) -> HttpResponse:
    return render(request, "home.html", _status(request.user))


@require_safe
def status(request: Request) -> HttpResponse:
    return render(request, "parts/status.html", _status(request.user))


def _status(user: User) -> dict[str, Any]:
    accounts = list(Account.objects.filter(user=user).order_by("pk"))
    return {
        "jobs": list(queue.pending(user).exclude(kind=Job.Kind.SYNC)),
        "failures": queue.failed(user).exclude(error__in=[account.trouble for account in accounts]),
        "accounts": accounts,
        "import_budget": settings.IMPORT_BYTES_PER_DAY,
        "rescuable": rescuing.offered(user).count(),
        "set_aside": Stumble.objects.filter(folder__account__user=user, retry_at__isnull=False).values_list(
            "folder__account", flat=True
        ),
        "live": versions.live(user),
        "counts": labels.counts(user),
    }


urlpatterns = [
    path("", home, name="home"),
    path("status/", status, name="status"),
]
