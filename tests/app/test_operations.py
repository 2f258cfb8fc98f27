import logging
import sys

from django.conf import settings
from django.db import OperationalError
from prometheus_client.parser import text_string_to_metric_families

from spamweb.jobs import queue
from spamweb.logs import Discreet
from spamweb.operations import heartbeat, tally
from spamweb.operations.models import Count, Process


def test_health_is_public_and_says_only_what_is_failing(db, client, monkeypatch):
    def away():
        raise OperationalError("the host db.internal is away")

    assert client.get("/health/").json() == {"status": "ok", "failing": []}
    monkeypatch.setattr(Process.objects, "exists", away)
    failing = client.get("/health/")
    assert (failing.status_code, failing.json()) == (503, {"status": "failing", "failing": ["database"]})


def test_metrics_need_their_own_token(client, boss, settings):
    client.force_login(boss)
    assert client.get("/metrics", headers={"Authorization": "Bearer "}).status_code == 404
    settings.METRICS_TOKEN = "a-token"
    statuses = [client.get("/metrics", headers={"Authorization": f"Bearer {one}"}) for one in ("", "blåbær", "a-token")]
    assert [response.status_code for response in statuses] == [404, 404, 200]


def test_metrics_add_up_what_all_processes_report_and_name_nobody(client, ann, settings):
    settings.METRICS_TOKEN = "a-token"
    tally.save()
    Count.objects.all().delete()
    queue.enqueue("train", ann.pk)
    for seconds in (0.001, 0.02):
        tally.add("spamd_answers", "junk")
        tally.time_spamd(seconds)
        heartbeat.Heartbeat(["spamd"])._beat()
    text = client.get("/metrics", headers={"Authorization": "Bearer a-token"}).text
    samples = [sample for family in text_string_to_metric_families(text) for sample in family.samples]
    values = {(sample.name.removeprefix("spamweb_"), *sample.labels.values()): sample.value for sample in samples}
    expected = {
        ("spamd_answers_total", "junk"): 2,
        ("spamd_seconds_bucket", "0.01"): 1,
        ("spamd_seconds_count",): 2,
        ("processes", "spamd"): 2,
        ("processes", "train"): 0,
        ("jobs_due", "train"): 1,
        ("users",): 1,
    }
    assert {key: values[key] for key in expected} == expected
    assert "ann" not in text


def test_the_log_has_where_an_error_happened_but_no_mail_and_no_secret():
    subject = "private-subject"
    try:
        try:
            int(subject)
        except ValueError as error:
            raise KeyError(subject) from error
    except KeyError:
        places = "/password/reset/key/1-private-key/ /setup/private-key/ redis://:private-password@host:6379/0"
        record = logging.LogRecord("django.request", logging.ERROR, "", 0, "Failed: %s", (places,), sys.exc_info())
    assert settings.LOGGING["formatters"]["plain"]["()"] == "spamweb.logs.Discreet"
    text = Discreet().format(record)
    assert "private-" not in text
    assert all(part in text for part in ("ValueError", "KeyError", "int(subject)", "/password/reset/key/", "@host"))
