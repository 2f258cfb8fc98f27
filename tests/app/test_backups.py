import json
import threading
import zipfile

import pytest
from allauth.mfa.models import Authenticator
from allauth.mfa.totp.internal.auth import TOTP
from cryptography.fernet import Fernet
from django.db import connection

from spamweb.accounts import tokens
from spamweb.accounts.models import User
from spamweb.errors import Problem
from spamweb.filtering import rules
from spamweb.jobs import queue, running
from spamweb.jobs.models import Job
from spamweb.mailboxes import credentials
from spamweb.mailboxes.models import Account
from spamweb.operations import backups, restoring
from tests.support import jobs, letters, servers
from tests.support.training import quietly

pytestmark = pytest.mark.django_db(transaction=True)

FITTED = {"accounts.User", "audit.Entry", "jobs.Job", "mailboxes.Account", "mailboxes.Folder"}


@pytest.fixture
def path(tmp_path):
    return tmp_path / "site.zip"


def everything(but=()):
    models = [model for model in backups.tables() if model._meta.label not in but]
    return {model: list(model.objects.order_by("pk").values()) for model in models}


def test_every_row_comes_back_and_later_ones_are_gone(account, ann, mailbox, path):
    mailbox.deliver(letters.spam(subject="Prïze \U0001f600"), letters.ham())
    jobs.sync(account)
    rules.add(ann, "block", None, "x.example")
    secret = tokens.issue(ann, "kept")
    before = everything(but=FITTED)
    backups.write(path, quietly)
    assert path.stat().st_mode & 0o077 == 0
    later = User.objects.create_user("later")

    with pytest.raises(Problem, match="Add --replace"):
        restoring.restore(path, quietly)
    restoring.restore(path, quietly, replace=True)
    assert everything(but=FITTED) == before
    assert tokens.owner_of(secret) == User.objects.get() == ann
    assert User.objects.create_user("new").pk > later.pk
    with pytest.raises(Problem, match="exists already"):
        backups.write(path, quietly)


def test_a_backup_is_of_one_moment_and_holds_up_no_writer(ann, path):
    def write():
        rules.add(User.objects.create_user(f"user{len(writers)}"), "block", None, "x.example")
        connection.close()

    def meanwhile(step, done, total):
        if done in (1, 2):
            writers.append(threading.Thread(target=write))
            writers[-1].start()
            writers[-1].join(10)

    writers = []
    rows = backups.write(path, meanwhile)
    assert (User.objects.count(), rows["accounts.User"], rows["filtering.Rule"]) == (3, 1, 0)


def test_secrets_are_sealed_anew_for_a_site_with_another_key(account, ann, path, settings):
    TOTP.activate(ann, "A" * 32)
    backups.write(path, quietly)
    settings.CREDENTIALS_KEY = Fernet.generate_key().decode()
    restoring.restore(path, quietly, replace=True)
    assert credentials.unseal(Account.objects.get().sealed_password) == servers.PASSWORD
    assert credentials.unseal(Authenticator.objects.get().data["secret"]) == "A" * 32


def test_mail_that_came_since_the_backup_stays_where_it_is_and_new_mail_is_sorted(account, mailbox, path):
    backups.write(path, quietly)
    mailbox.deliver(letters.spam(subject="Released since"), date=account.connected_at.replace(year=2020))
    restoring.restore(path, quietly, replace=True)
    mailbox.deliver(letters.spam(subject="Claim your FREE prize now"))
    assert jobs.sync(account) == ""
    assert mailbox.subjects() == ["Released since"]


def test_a_job_that_is_running_cannot_write_into_the_restored_site_and_is_queued_again(ann, path):
    run = running.Run(running._claim(queue.enqueue("train", ann.pk).pk))
    backups.write(path, quietly)
    restoring.restore(path, quietly, replace=True)
    running._claim(Job.objects.get(kind="train", state="waiting").pk)
    with pytest.raises(running.Interrupted):
        run.confirm()


def test_a_damaged_or_foreign_file_changes_nothing(ann, publish, path, tmp_path):
    publish(ann)
    backups.write(path, quietly)
    whole = path.read_bytes()
    with zipfile.ZipFile(path) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
        middle = archive.getinfo("training.Artifact.jsonl").header_offset + 5_000
    later = json.loads(members["manifest.json"]) | {"release": "9.0", "migrations": ["corpus.0099_later"]}

    def rewritten(changes):
        with zipfile.ZipFile(tmp_path / "other.zip", "w") as archive:
            for name, data in (members | changes).items():
                archive.writestr(name, data)
        return (tmp_path / "other.zip").read_bytes()

    before = everything()
    for data, complaint in (
        (b"not a zip", "damaged"),
        (whole[: len(whole) // 2], "damaged"),
        (whole[:middle] + bytes(50) + whole[middle + 50 :], "damaged"),
        (rewritten({"training.LiveModel.jsonl": b""}), "damaged"),
        (rewritten({"manifest.json": b"[]"}), "damaged"),
        (rewritten({"manifest.json": json.dumps(later)}), "from spamweb 9.0"),
    ):
        path.write_bytes(data)
        with pytest.raises(Problem, match=complaint):
            restoring.restore(path, quietly, replace=True)
        assert everything() == before
