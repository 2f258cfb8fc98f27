"""Every URL, tried by people who have no business with it."""

import pytest
from django.apps import apps
from django.test import Client
from django.urls import reverse

from spamweb.accounts import first_admin
from spamweb.dashboard.urls import urlpatterns
from spamweb.filtering.models import Rule
from spamweb.mailboxes.models import Account, Move
from spamweb.training import versions
from tests.support import letters

PUBLIC = {"account_login", "setup"}
every_url = pytest.mark.parametrize("pattern", urlpatterns, ids=lambda pattern: str(pattern.pattern) or "/")


@pytest.fixture
def url(pattern, ann, hold, publish):
    """The pattern, filled in with Ann's things. A new kind of URL fails here until it is listed."""
    message = hold(letters.letter("private-subject", "private-text", "private-sender@x.example"))
    rule = Rule.objects.create(user=ann, action="allow", kind="domain", pattern="private-rule.example")
    first, second = versions.live(ann).version, publish(ann)
    versions.roll_back(first)
    copy = message.copies.get()
    things = {
        "mailboxes/": Account.objects.get(),
        "admin/users/": ann,
        "admin/versions/": second,
        "models/": second,
        "rules/": rule,
        "moves/": Move.objects.create(copy=copy, target=copy.folder, cause="filter"),
        **dict.fromkeys(["messages/", "quarantine/", "history/"], message),
    }
    prefix, argument, _ = str(pattern.pattern).partition("<")
    if pattern.name == "setup":
        first_admin.issue_token()
        return reverse("setup", args=["a-guess"])
    return reverse(pattern.name, args=[things[prefix].pk] if argument else [])


def everything_stored():
    models = [model for model in apps.get_models() if model.__module__.startswith("spamweb.")]
    return [list(model.objects.order_by("pk").values()) for model in models]


def try_it(client, url):
    for method in ("get", "post"):
        before = everything_stored()
        response = getattr(client, method)(url)
        assert b"private-" not in response.content
        yield method, response, everything_stored() != before


@every_url
def test_a_visitor_gets_nothing(client, pattern, url):
    for _, response, changed in try_it(client, url):
        assert not changed
        if pattern.name not in PUBLIC:
            assert response.status_code == 302
            assert response.url.startswith("/login/")


@every_url
def test_another_user_gets_nothing(client, outsider, url, pattern):
    client.force_login(outsider)
    for _, response, changed in try_it(client, url):
        assert not changed
        if "<" in str(pattern.pattern) or url.startswith("/admin/"):
            assert response.status_code in (404, 405)


@every_url
def test_an_admin_gets_no_mail_and_no_mailbox(client, boss, url, pattern):
    client.force_login(boss)
    for method, response, changed in try_it(client, url):
        assert changed == (method == "post" and pattern.name in ("roll_back", "lift_rollback"))
        if "<" in str(pattern.pattern) and not url.startswith("/admin/"):
            assert response.status_code in (404, 405)


@every_url
def test_the_owner_finds_each_thing_but_changes_nothing_by_a_link_or_a_forged_form(ann, url, pattern):
    ann.is_staff = True
    ann.save()
    client = Client(enforce_csrf_checks=True)
    client.force_login(ann)
    before = everything_stored()
    assert client.get(url).status_code in ((404,) if pattern.name == "setup" else (200, 302, 405))
    assert client.post(url).status_code == 403
    assert everything_stored() == before
