"""Every URL, tried by people who have no business with it."""

import pytest
from django.apps import apps
from django.db import transaction
from django.test import Client
from django.urls import reverse

from spamweb.accounts import first_admin
from spamweb.accounts.models import User
from spamweb.audit.models import Entry
from spamweb.dashboard.urls import urlpatterns
from spamweb.digest import sending
from spamweb.filtering import corrections, rules
from spamweb.filtering.models import Receipt
from spamweb.jobs.models import Job
from spamweb.mailboxes.models import Account, Move
from spamweb.training import versions
from tests.support import letters

BY_TOKEN = {"setup", "join", "digest_message", "digest_stop"}
ADMINS_MAY = {"roll_back", "lift_rollback", "disable_user", "enable_user", "delete_user"}
STORED = [model for model in apps.get_models() if model.__module__.startswith("spamweb.") and model is not Entry]


@pytest.fixture
def tries(ann, hold, publish):
    """Each URL filled in with Ann's things, and a form that names them. A new kind of URL fails until it is listed."""
    message = hold(letters.letter("private-subject", "private-text", "private-sender@x.example", "<p>private-html"))
    first, second, account, copy = versions.live(ann).version, publish(ann), Account.objects.get(), message.copies.get()
    versions.roll_back(first)
    account.change(trouble="private-trouble")
    Job.objects.create(user=ann, kind="sync", state="failed", error="private-error")
    sending.set_schedule(ann, weekdays=[0], hours=[8], time_zone="UTC", address="private-address@x.example")
    first_admin.issue_token()
    things = {
        "mailboxes/": account,
        "admin/users/": ann,
        "admin/versions/": second,
        "models/": second,
        "rules/": rules.add(ann, "allow", None, "private-rule.example"),
        "activity/": corrections.decide(ann, [message], Receipt.Kind.MARK_GOOD),
        "moves/": Move.objects.create(copy=copy, target=copy.folder, cause="filter", state="done", landed=copy),
        **dict.fromkeys(["messages/", "quarantine/", "history/", "rescue/", "start/review/"], message),
        **dict.fromkeys(["corpus/", "corpus/mislabelled/"], message),
    }
    form = {"message": message.pk, "action": "report", "account": account.pk, "where": account.pk, "name": "ann"}
    form |= {"version": [first.pk, second.pk], "preset": "strict", "q": "private", "weekdays": 1, "hour": 1}

    def url(pattern):
        prefix, argument, _ = str(pattern.pattern).partition("<")
        return reverse(
            pattern.name, args=["a-guess" if pattern.name in BY_TOKEN else things[prefix].pk] if argument else []
        )

    return [(pattern, url(pattern), form) for pattern in urlpatterns]


def everything_of(user):
    """Every stored row, but for those that hang on another user."""
    rows = []
    for model in STORED:
        owner = "pk" if model is User else "user" if any(field.name == "user" for field in model._meta.fields) else None
        rows.append(list(model.objects.filter(**({owner: user.pk} if owner else {})).order_by("pk").values()))
    return rows


def try_all(client, tries, ann):
    before = everything_of(ann)
    for pattern, url, form in tries:
        for method in ("get", "post"):
            with transaction.atomic():
                response = getattr(client, method)(url, form)
                assert b"private-" not in response.content, url
                changed = everything_of(ann) != before
                transaction.set_rollback(True)
            yield pattern, url, method, response, changed


def test_a_visitor_gets_nothing(client, tries, ann):
    for pattern, url, _, response, changed in try_all(client, tries, ann):
        assert not changed, url
        assert response.status_code == 404 if pattern.name in BY_TOKEN else response.url.startswith("/login/"), url


def test_another_user_gets_nothing(client, outsider, tries, ann):
    client.force_login(outsider)
    for pattern, url, _, response, changed in try_all(client, tries, ann):
        assert not changed, url
        if "<" in str(pattern.pattern) or url.startswith(("/admin/", "/messages/")):
            assert response.status_code in (404, 405), url
        else:
            assert not response.get("Location", "").startswith("/login/"), url


def test_an_admin_gets_no_mail_and_no_mailbox(client, boss, tries, ann):
    boss.is_superuser = True
    boss.save()
    client.force_login(boss)
    for pattern, url, method, response, changed in try_all(client, tries, ann):
        assert changed == (method == "post" and pattern.name in ADMINS_MAY), url
        if "<" in str(pattern.pattern) and not url.startswith("/admin/"):
            assert response.status_code in (404, 405), url


def test_djangos_own_admin_is_not_there_to_get_round_that():
    assert not apps.is_installed("django.contrib.admin")


def test_the_owner_finds_each_thing_but_changes_nothing_by_a_link_or_a_forged_form(ann, tries):
    ann.is_staff = True
    ann.save()
    client = Client(enforce_csrf_checks=True)
    client.force_login(ann)
    before = everything_of(ann)
    for pattern, url, form in tries:
        assert client.get(url, form).status_code in ((404,) if pattern.name in BY_TOKEN else (200, 302, 405)), url
        assert client.post(url, form).status_code == 403, url
        assert everything_of(ann) == before, url


@pytest.mark.parametrize("odd", ["\0", "9" * 40, "9999-12-31"])
def test_no_odd_value_breaks_a_page(as_ann, ann, tries, odd):
    ann.is_staff = True
    ann.save()
    names = "q page at since until verdict show quarantine junk next to text kind pattern place name username time_zone"
    for _, url, form in tries:
        for fields in (dict.fromkeys(names.split(), odd), dict.fromkeys(form, odd)):
            with transaction.atomic():
                assert as_ann.get(url, fields).status_code < 500
                assert as_ann.post(url, fields).status_code < 500
                transaction.set_rollback(True)


@pytest.mark.parametrize("elsewhere", ["//evil.example/", "https://evil.example/", "/\\evil.example"])
def test_a_form_cannot_lead_to_another_site(as_ann, elsewhere):
    assert as_ann.post("/settings/resume/", {"next": elsewhere}).url == "/settings/"
