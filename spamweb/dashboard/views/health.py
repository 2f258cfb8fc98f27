"""The state of everyone's mailboxes and jobs. Errors can quote logins, folders and files, so their words stay out."""

from datetime import timedelta

from django.db.models import Count, Q, QuerySet
from django.http import HttpResponse
from django.shortcuts import render
from django.urls import path
from django.utils import timezone
from django.views.decorators.http import require_safe

from spamweb.dashboard.access import Request, admin_only
from spamweb.dashboard.paging import page_of
from spamweb.jobs.models import Job
from spamweb.mailboxes.models import Account

PATIENCE = timedelta(minutes=5)
LISTED_FAILURES = 50


def overdue() -> QuerySet[Job]:
    return Job.objects.filter(state=Job.State.WAITING, due_at__lt=timezone.now() - PATIENCE)


@admin_only
@require_safe
def health(request: Request) -> HttpResponse:
    failed = Q(state=Job.State.FAILED) & ~Q(error="")
    tallies = Job.objects.values("kind").annotate(
        waiting=Count("pk", filter=Q(state=Job.State.WAITING, due_at__lte=timezone.now())),
        running=Count("pk", filter=Q(state=Job.State.RUNNING)),
        failed=Count("pk", filter=failed),
        overdue=Count("pk", filter=Q(pk__in=overdue())),
    )
    by_kind = {row["kind"]: row for row in tallies}
    accounts = Account.objects.select_related("user__pause").order_by("-failures", "user__username", "pk")
    context = {
        "kinds": [(label, by_kind.get(kind, {})) for kind, label in Job.Kind.choices],
        "failures": Job.objects.filter(failed).select_related("user").order_by("-finished_at")[:LISTED_FAILURES],
        "page": page_of(request, accounts),
    }
    return render(request, "admin/health.html", context)


urlpatterns = [
    path("admin/health/", health, name="admin_health"),
]
