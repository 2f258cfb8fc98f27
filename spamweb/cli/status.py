"""`spamweb status`."""

import json
from argparse import Namespace
from dataclasses import asdict

from spamweb.accounts.users import find_user
from spamweb.cli.terminal import printable
from spamweb.corpus import labels
from spamweb.corpus.models import Message
from spamweb.filtering import thresholds
from spamweb.jobs import queue
from spamweb.mailboxes import backlog, journal
from spamweb.mailboxes.models import Account
from spamweb.training import versions
from spamweb.training.models import ModelVersion


def status(arguments: Namespace) -> None:
    user = find_user(arguments.user)
    # Counted first: a job that ends meanwhile then shows as pending, never as done with its results missing.
    pending = backlog.pending(user)
    live, counts = versions.live(user), labels.counts(user)
    mailboxes = Account.objects.filter(user=user).order_by("pk")
    accounts = list(mailboxes.values("login", "host", "port", "mode", "synced_at", "braked_at"))
    troubles = [*(job.error for job in queue.failed(user)), *(account.trouble for account in mailboxes)]
    troubles += [f"The brake has paused filtering for {one.login}." for one in mailboxes if one.braked_at]
    held, errors = journal.held(user).count(), list(dict.fromkeys(filter(None, troubles)))
    if arguments.json:
        report = {
            "user": user.username,
            "ready": live is not None,
            "pending_jobs": pending,
            "model_version": live and live.version.number,
            "rolled_back": bool(live and live.pinned_at),
            "thresholds": live and asdict(thresholds.own(user) or live.version.thresholds),
            "messages": Message.objects.filter(user=user).count(),
            "labels": counts._asdict(),
            "missing": counts.missing,
            "held": held,
            "accounts": accounts,
            "errors": errors,
        }
        print(json.dumps(report, default=str))
        return
    lines = [
        ("Model", describe_model(live.version) if live else f"none yet. {counts.missing}"),
        ("Corpus", f"{counts.ham} good, {counts.spam} spam, {counts.sent} sent"),
        ("Held", held),
        ("Pending jobs", pending),
        *(("Mailbox", "{login} on {host}, in {mode} mode".format(**account)) for account in accounts),
        *(("Error", error) for error in errors),
    ]
    for name, value in lines:
        print(f"{name:<14}{printable(value)}")


def describe_model(version: ModelVersion) -> str:
    figures = version.figures
    return (
        f"version {version.number}: on held-out mail, {figures['ham_junk']} of {figures['ham']} good messages junked "
        f"and {figures['spam_inbox']} of {figures['spam']} spam let through."
    )
