import os

import pytest
from django.conf import settings
from django.core.cache import cache
from hypothesis import settings as hypothesis_settings

from classifier.storage import dump_model
from spamweb.accounts.models import User
from spamweb.mailboxes import lifecycle, sessions
from spamweb.training import versions
from tests.support import jobs, servers, tiny_bert, training
from tests.support.mailbox import Mailbox
from tests.support.site import Site

hypothesis_settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
hypothesis_settings.load_profile("seeded")


def pytest_collection_modifyitems(items):
    if settings.ON_POSTGRESQL:
        items[:] = [item for item in items if not item.get_closest_marker("once")]


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped and os.environ.get("NO_SKIPS"):
        report.outcome, report.longrepr = "failed", f"NO_SKIPS is set, and this was {report.longrepr[2]}"
    return report


@pytest.fixture(scope="session")
def postgresql():
    with servers.postgresql() as server:
        yield server


@pytest.fixture(scope="session")
def django_db_modify_db_settings(request):
    if settings.ON_POSTGRESQL:
        settings.DATABASES["default"]["PORT"] = request.getfixturevalue("postgresql").port


@pytest.fixture(scope="session")
def dovecot():
    with servers.dovecot() as server:
        yield server


@pytest.fixture(autouse=True)
def _local_mail_servers(settings):
    settings.PRIVATE_IMAP_HOSTS = ["127.0.0.1", "localhost"]
    yield
    sessions.close_unused(0)


@pytest.fixture
def mailbox(dovecot):
    return Mailbox(dovecot)


@pytest.fixture
def site(request, tmp_path):
    """A new, empty installation."""
    if not settings.ON_POSTGRESQL:
        yield Site(tmp_path)
        return
    database = servers.new_database(request.getfixturevalue("postgresql"))
    with servers.redis() as redis:
        yield Site(tmp_path, DATABASE_URL=database, REDIS_URL=redis.url)


@pytest.fixture(scope="session")
def trained():
    return training.train_on(training.examples())


@pytest.fixture(scope="session")
def tiny_bert_folder(tmp_path_factory):
    return tiny_bert.write(tmp_path_factory.mktemp("bert"))


@pytest.fixture
def publish(trained):
    return lambda user: versions.publish(user, dump_model(trained.model), trained.held_out)


@pytest.fixture
def ann(db):
    cache.clear()  # of sign-in attempts
    return User.objects.create_user("ann", password="ann's password")


@pytest.fixture
def outsider(db):
    return User.objects.create_user("otto", password="otto's password")


@pytest.fixture
def boss(db):
    return User.objects.create_user("boss", password="the boss's password", is_staff=True)


@pytest.fixture
def connect(ann):
    """Connect a mailbox for Ann, and import it."""

    def connect(mailbox, mode="watch"):
        account = lifecycle.add_account(ann, password=servers.PASSWORD, mode=mode, **mailbox.details)
        assert jobs.work("import") == ""
        return account

    return connect


@pytest.fixture
def account(ann, mailbox, connect, publish):
    """Ann's mailbox, with a model and filtering on."""
    publish(ann)
    return connect(mailbox, "filter")
