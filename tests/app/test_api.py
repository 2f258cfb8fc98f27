import json
import re

import pytest
import schemathesis
from django.core import signals
from django.core.wsgi import get_wsgi_application
from django.db import close_old_connections, connection
from django.test import Client
from django.test.utils import CaptureQueriesContext
from hypothesis import HealthCheck, given
from hypothesis import settings as hypothesis_settings
from schemathesis import GenerationMode
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi.checks import response_schema_conformance, status_code_conformance

from classifier.judging import Judgement
from classifier.parsing import parse
from spamweb.accounts import tokens
from spamweb.api import guards
from spamweb.api.urls import api
from spamweb.corpus import labels
from spamweb.corpus.models import Message
from spamweb.corpus.storing import Prepared, store
from spamweb.filtering import rules, verdicts
from spamweb.filtering.verdicts import Filter
from spamweb.jobs.models import Job
from spamweb.operations import backups
from tests.support import jobs, letters

OPERATIONS = [(method, path) for path, item in api.get_openapi_schema()["paths"].items() for method in item]


def caller(user):
    client = Client(enforce_csrf_checks=True, headers={"Authorization": f"Bearer {tokens.issue(user, 'tests')}"})

    def call(method, path, body=b"", status=200):
        kind = "message/rfc822" if isinstance(body, bytes) else "application/json"
        sent = body if isinstance(body, bytes | str) else json.dumps(body)
        response = client.generic(method, f"/api/v1{path}", sent, kind)
        assert response.status_code == status, response.text
        return response.json() if response.content else None

    call.client = client
    return call


@pytest.fixture
def call(ann):
    return caller(ann)


@pytest.fixture
def hold(ann, publish):
    publish(ann)

    def hold(subject, score=0.5):
        [message] = store(ann, [Prepared.of(letters.doubtful(subject))]).messages
        judgement = Judgement("quarantine", score, "mlp", ["Because."])
        verdicts.save([Filter.of(ann).verdict(message, judgement, by_server=True)])
        return message

    return hold


def test_a_score_is_the_filter_s_own_and_stores_nothing(call, ann, publish):
    raw = letters.spam() + b"\xff\0"
    assert "no model" in call("POST", "/score", raw, 409)["detail"]
    publish(ann)
    [expected] = Filter.of(ann).check([parse(raw)])
    answer = call("POST", "/score", raw)
    assert (answer["outcome"], answer["score"], answer["model_version"]) == ("junk", expected.score, 1)
    assert (answer["reasons"], Message.objects.count()) == (expected.reasons, 0)
    for wrong in (b" ", {"message": "Subject: hello"}):
        assert "message/rfc822" in call("POST", "/score", wrong, 400)["detail"]


def test_feedback_teaches_at_once_and_asks_for_a_retrain(call, ann, publish):
    publish(ann)
    raw = letters.ham()
    taught = call("POST", "/feedback?label=spam", raw)
    assert (taught["in_mailbox"], call("POST", "/score", raw)["decided_by"]) == (False, "you")
    assert call("POST", "/feedback?label=ham", raw)["id"] == taught["id"]
    assert (list(labels.decisions(ann).values()), Job.objects.get().kind) == ([False], "train")
    shown = call("GET", f"/messages/{taught['id']}")
    assert (shown["label"], shown["verdict"], shown["text"]) == ("ham", None, parse(raw).text)
    call("POST", "/feedback?label=maybe", raw, 422)


def test_release_and_report_move_the_mail(call, account, mailbox):
    call("PUT", "/thresholds", {"quarantine": 0, "junk": 1})
    mailbox.deliver(letters.ham(subject="Wanted"), letters.spam(subject="Unwanted"))
    jobs.sync(account)
    wanted, unwanted = call("GET", "/quarantine")["items"]
    assert call("POST", f"/messages/{wanted['id']}/release")["in_mailbox"]
    assert call("POST", f"/messages/{unwanted['id']}/report")["label"] == "spam"
    jobs.sync(account)
    assert (mailbox.subjects(), mailbox.subjects("Junk")) == (["Wanted"], ["Unwanted"])
    assert (call("GET", "/quarantine")["count"], call("GET", "/history")["count"]) == (0, 2)


def test_lists_are_paged_and_their_queries_do_not_grow(call, hold):
    for number in range(7):
        hold(f"m{number}", 1 - number / 10)
    for path in ("/quarantine", "/history"):
        pages = [call("GET", f"{path}?limit=3&offset={start}") for start in (0, 3, 6, 9)]
        assert [item["subject"][1] for page in pages for item in page["items"]] == list("6543210")
        assert {page["count"] for page in pages} == {7}
        counts = []
        for limit in (1, 7):
            with CaptureQueriesContext(connection) as queries:
                call("GET", f"{path}?limit={limit}")
            counts.append(len(queries))
        assert counts[0] == counts[1]
        call("GET", f"{path}?limit=201", status=422)


def test_rules_are_added_changed_ordered_and_removed(call, ann, publish):
    publish(ann)
    block = call("POST", "/rules", {"action": "block", "pattern": "@Friends.example"}, 201)
    hold = call("POST", "/rules", {"action": "hold", "kind": "subject", "pattern": "dinner"}, 201)
    raw = letters.ham(subject="Dinner")
    assert (block["kind"], block["pattern"], call("POST", "/score", raw)["outcome"]) == (
        "domain",
        "friends.example",
        "junk",
    )
    call("PATCH", f"/rules/{hold['id']}", {"position": 0})
    assert call("POST", "/score", raw)["outcome"] == "quarantine"
    call("DELETE", f"/rules/{hold['id']}", status=204)
    call("PATCH", f"/rules/{block['id']}", {"action": "allow"})
    assert [(rule["id"], rule["action"]) for rule in call("GET", "/rules")["items"]] == [(block["id"], "allow")]
    assert call("POST", "/rules", {"action": "block", "kind": "pattern", "pattern": "("}, 400)["detail"]


def test_thresholds_are_numbers_or_a_preset(call, ann, publish):
    assert call("GET", "/thresholds") == {"preset": "balanced", "quarantine": None, "junk": None}
    suggested = publish(ann).thresholds
    assert call("PUT", "/thresholds", {"quarantine": 0.2, "junk": 0.8}) == {
        "preset": None,
        "quarantine": 0.2,
        "junk": 0.8,
    }
    assert "cannot be above" in call("PUT", "/thresholds", {"quarantine": 0.9, "junk": 0.8}, 400)["detail"]
    for wrong in ({"junk": 0.5}, {"quarantine": 0, "junk": 2}, '{"quarantine": NaN, "junk": 1}'):
        call("PUT", "/thresholds", wrong, 422)
    call("PUT", "/thresholds", "[" * 50_000, 400)
    assert call("GET", "/thresholds")["junk"] == 0.8
    assert call("PUT", "/thresholds", {"preset": "balanced"})["junk"] == suggested.junk


def test_only_an_admin_rolls_a_model_back(call, ann, boss, publish):
    assert call("POST", "/models/train", status=409)["detail"]
    publish(ann), publish(ann)
    assert [(one["number"], one["live"]) for one in call("GET", "/models")["items"]] == [(2, True), (1, False)]
    call("PUT", "/models/rollback?number=1", status=403)
    call("GET", "/models?user=boss", status=403)
    as_boss = caller(boss)
    as_boss("PUT", "/models/rollback?number=3&user=ann", status=404)
    as_boss("PUT", "/models/rollback?number=1&user=ann")
    assert call("GET", "/models/state") == {"live": 1, "rolled_back": True, "training": False}
    call("DELETE", "/models/rollback", status=403)
    assert as_boss("DELETE", "/models/rollback?user=ANN")["live"] == 2


def test_too_much_or_too_often_is_refused(call, ann, outsider, settings, monkeypatch):
    monkeypatch.setattr(guards, "time", type("Clock", (), {"time": lambda: 645}))
    settings.API_REQUESTS_PER_MINUTE = 2
    call("POST", "/score", bytes(guards.MAX_MESSAGE_BYTES + 1), 413)
    call("POST", "/rules", {"pattern": "x" * guards.MAX_JSON_BYTES}, 413)
    refused = caller(ann).client.get("/api/v1/rules")
    assert (refused.status_code, refused["Retry-After"]) == (429, "15")
    caller(outsider)("GET", "/rules")


def test_nobody_else_gets_or_changes_anything(ann, outsider, boss, hold, client):
    ids = {"messages": hold("private-subject").pk, "rules": rules.add(ann, "block", None, "private-rule.example").pk}
    revoked, disabled = tokens.issue(ann, "revoked"), tokens.issue(outsider, "disabled")
    ann.tokens.all().delete()
    client.force_login(ann)  # a session is no token, so no other site can borrow it
    others = [caller(user).client for user in (outsider, boss)]

    def hers():
        owned = [model for model in backups.tables() if hasattr(model, "user")]
        return [list(model.objects.filter(user=ann).order_by("pk").values()) for model in owned]

    before = hers()
    for method, template in OPERATIONS:
        path = re.sub(r"(\w+)/{id}", lambda found: f"{found[1]}/{ids[found[1]]}", template)
        for other in others:
            response = other.generic(method, path, "{}", "application/json")
            assert "private-" not in response.text
            assert response.status_code == 404 or path == template
        for headers in ({}, {"Authorization": f"Bearer {revoked}"}):
            assert client.generic(method, path, headers=headers).status_code == 401
    assert hers() == before
    outsider.is_active = False
    outsider.save()
    assert tokens.owner_of(disabled) is None


@pytest.mark.parametrize(("method", "path"), OPERATIONS)
def test_schemathesis_finds_no_server_error_and_no_answer_outside_the_schema(ann, hold, settings, method, path):
    settings.API_REQUESTS_PER_MINUTE = 10**6
    settings.ALLOWED_HOSTS = ["*"]
    ann.is_staff = True
    ann.save()
    real = {"messages": hold("Held").pk, "rules": rules.add(ann, "block", None, "x.example").pk}
    headers = {"Authorization": f"Bearer {tokens.issue(ann, 'tests')}"}
    statuses = set()

    def check(case):
        response = case.call(headers=headers)
        case.validate_response(response, [not_a_server_error, status_code_conformance, response_schema_conformance])
        statuses.add(response.status_code)

    for signal in (signals.request_started, signals.request_finished):  # they would end the test's transaction
        signal.disconnect(close_old_connections)
    try:
        operation = schemathesis.openapi.from_wsgi("/api/v1/openapi.json", get_wsgi_application())[path][method]
        for mode in GenerationMode if operation.body or operation.query else [GenerationMode.POSITIVE]:
            fixed = [{"path_parameters": {"id": real[path.split("/")[3]]}}] if "{id}" in path else []
            if (method, path, mode) == ("post", "/api/v1/rules", GenerationMode.POSITIVE):  # few patterns are valid
                check(operation.Case(body={"action": "block", "pattern": "y.example"}, media_type="application/json"))
            for values in (*fixed, {}):
                cases = operation.as_strategy(generation_mode=mode, **values)
                options = hypothesis_settings(max_examples=30, suppress_health_check=list(HealthCheck))
                options(given(cases)(check))()
    finally:
        for signal in (signals.request_started, signals.request_finished):
            signal.connect(close_old_connections)
    assert statuses - {400, 401, 422}
