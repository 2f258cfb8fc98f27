"""The whole site's figures for Prometheus. They name no user, and hold nothing of any mail."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from itertools import accumulate

from django.db.models import Min, QuerySet
from django.utils import timezone
from prometheus_client import CollectorRegistry, generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, HistogramMetricFamily, Metric
from prometheus_client.registry import Collector
from prometheus_client.utils import floatToGoString

from spamweb.accounts.models import User
from spamweb.jobs.models import Job
from spamweb.mailboxes.models import Account
from spamweb.operations import heartbeat, tally
from spamweb.operations.models import Count, Process
from spamweb.training.models import LiveModel

_COUNTERS = {
    "spamd_answers": ("result", "Messages that spamd answered, by verdict or by why they passed unjudged."),
    "spamd_refusals": ("code", "Requests that spamd refused."),
    "spamd_records": ("fate", "Verdicts of spamd that were written to the history, or dropped."),
}


def exposition() -> bytes:
    registry = CollectorRegistry()
    registry.register(_Site())
    return generate_latest(registry)


class _Site(Collector):
    def collect(self) -> Iterator[Metric]:
        yield from _totals()
        yield from _jobs()
        roles = dict.fromkeys(["web", "watcher", "spamd", *Job.Kind.values], 0)
        yield _gauge("processes", "Running processes.", "role", roles | _counted(heartbeat.running(), "role"))
        yield GaugeMetricFamily("spamweb_users", "Users who may sign in.", User.objects.filter(is_active=True).count())
        yield GaugeMetricFamily("spamweb_live_models", "Users who have a model.", LiveModel.objects.count())
        mailboxes = {
            "connected": Account.objects.count(),
            "failing": Account.objects.exclude(trouble="").count(),
            "braked": Account.objects.exclude(braked_at=None).count(),
        }
        yield _gauge("mailboxes", "Mailboxes, and those of them in trouble.", "state", mailboxes)


def _totals() -> Iterator[Metric]:
    totals: defaultdict[str, dict[str, float]] = defaultdict(dict)
    for count in Count.objects.order_by("label"):
        totals[count.metric][count.label] = count.value
    for name, (label, meaning) in _COUNTERS.items():
        counter = CounterMetricFamily(f"spamweb_{name}", meaning, labels=[label])
        for value, total in totals[name].items():
            counter.add_metric([value], total)
        yield counter
    times = totals["spamd_seconds"]
    at_most = accumulate(times.get(str(bound), 0) for bound in tally.SECONDS)
    buckets = list(zip(map(floatToGoString, tally.SECONDS), at_most, strict=True))
    yield HistogramMetricFamily("spamweb_spamd_seconds", "From a request to its reply.", buckets, times.get("sum", 0))


def _jobs() -> Iterator[Metric]:
    now, kinds = timezone.now(), dict.fromkeys(Job.Kind.values, 0)
    due = Job.objects.filter(state=Job.State.WAITING, due_at__lte=now)
    for name, meaning, jobs in (
        ("due", "Jobs that wait for a worker.", due),
        ("running", "Jobs that are being done.", Job.objects.filter(state=Job.State.RUNNING)),
        ("failing", "Work whose latest attempt failed.", Job.objects.filter(state=Job.State.FAILED).exclude(error="")),
    ):
        yield _gauge(f"jobs_{name}", meaning, "queue", kinds | _counted(jobs, "kind"))
    waits = {kind: (now - since).total_seconds() for kind, since in due.values_list("kind").annotate(Min("due_at"))}
    yield _gauge("job_wait_seconds", "How long the oldest due job has waited.", "queue", kinds | waits)


def _counted(rows: QuerySet[Job] | QuerySet[Process], field: str) -> dict[str, int]:
    return dict(Counter(rows.values_list(field, flat=True)))


def _gauge(name: str, meaning: str, label: str, values: Mapping[str, float]) -> Metric:
    gauge = GaugeMetricFamily(f"spamweb_{name}", meaning, labels=[label])
    for key, value in values.items():
        gauge.add_metric([key], value)
    return gauge
