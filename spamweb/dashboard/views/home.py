from typing import Any

from django.conf import settings
from django.db.models import QuerySet
from django.http import HttpResponse
from django.shortcuts import render
from django.urls import path
from django.views.decorators.http import require_safe

from spamweb.accounts.models import User
from spamweb.corpus import labels
from spamweb.dashboard import charts
from spamweb.dashboard.access import Request
from spamweb.dashboard.views import health
from spamweb.filtering import first_run, trends
from spamweb.filtering.models import Verdict
from spamweb.filtering.scorecard import scorecard
from spamweb.jobs import queue
from spamweb.jobs.models import Job
from spamweb.mailboxes import journal, rescuing
from spamweb.mailboxes.models import Account, Stumble
from spamweb.training import encoder, versions

_VERDICTS = {"inbox": "Inbox", "quarantine": "Held", "junk": "Junk"}
_CORRECTIONS = {"released": "Released", "reported": "Reported"}


@require_safe
def home(request: Request) -> HttpResponse:
    context = _status(request.user)
    if context["live"]:
        context |= {
            "verdicts": charts.daily(trends.verdicts_by_day(request.user), _VERDICTS),
            "corrections": charts.daily(trends.corrections_by_day(request.user), _CORRECTIONS),
            "scorecard": scorecard(request.user),
        }
    return render(request, "home.html", context)


@require_safe
def status(request: Request) -> HttpResponse:
    return render(request, "home/status.html", _status(request.user))


def _status(user: User) -> dict[str, Any]:
    accounts, live = list(_accounts(user)), versions.live(user)
    failures = list(queue.failed(user).exclude(error__in=[account.trouble for account in accounts]))
    latest = Verdict.objects.filter(user=user).order_by("-given_at").only("given_at", "by_server").first()
    is_served = bool(latest and latest.by_server)
    is_filtering = is_served or any(account.mode == Account.Mode.FILTER for account in accounts)
    is_new = not live or not (is_filtering or journal.moves_of(user).exists())
    is_stalled = health.overdue().filter(user=user, kind=Job.Kind.SYNC).exists()
    stumbles = Stumble.objects.filter(folder__account__user=user, retry_at__isnull=False)
    return {
        "jobs": list(queue.pending(user).exclude(kind=Job.Kind.SYNC)),
        "failures": failures,
        "accounts": accounts,
        "is_stalled": is_stalled,
        "in_trouble": is_stalled or failures or any(account.trouble or account.braked_at for account in accounts),
        "is_filtering": is_filtering,
        "is_served": is_served,
        "is_new": is_new,
        "questions": len(first_run.questions(user)) if is_new else 0,
        "latest": latest,
        "import_budget": settings.IMPORT_BYTES_PER_DAY,
        "rescuable": rescuing.offered(user).count(),
        "set_aside": stumbles.values_list("folder__account", flat=True),
        "live": live,
        "wants_bert": bool(encoder.source().name),
        "counts": None if live else labels.counts(user),
    }


def _accounts(user: User) -> QuerySet[Account]:
    return Account.objects.filter(user=user).select_related("user__pause").order_by("pk")


urlpatterns = [
    path("", home, name="home"),
    path("status/", status, name="status"),
]
