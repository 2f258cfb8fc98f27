"""`spamweb train`."""

import threading
from argparse import Namespace

from django.db import connection

from spamweb.accounts.users import find_user
from spamweb.cli.status import describe_model
from spamweb.cli.terminal import note, progress_bar
from spamweb.corpus import labels
from spamweb.errors import Problem
from spamweb.jobs import running
from spamweb.jobs.models import Job
from spamweb.training import encoder, tasks, versions
from spamweb.training.fine_tuning import cancel_tuning, request_tuning
from spamweb.training.retraining import request_training


def train(arguments: Namespace) -> None:
    user = find_user(arguments.user)
    if missing := labels.counts(user).missing:
        raise Problem(missing)
    encoder.source().forget_failure()
    if arguments.fine_tune:
        try:
            _see_through(request_tuning(user))
        except (Problem, KeyboardInterrupt):
            cancel_tuning(user)  # or a server would take it up again
            raise
    _see_through(request_training(user))

    newest, live = versions.history(user)[0], versions.live(user)
    print(f"Trained {describe_model(newest)}")
    if newest.without_bert:
        note(f"{newest.without_bert} The MLP filters alone.")
    if newest.objection:
        print(f"The quality gate kept it from going live. {newest.objection}")
    elif live and live.version != newest:
        print(f"Version {live.version.number} stays live until an admin lifts the rollback.")


def _see_through(job: Job) -> None:
    """Do the job here, or follow it if a server's worker gets to it first."""
    helper = threading.Thread(target=_try, args=(job,))
    helper.start()
    try:
        with progress_bar() as progress:
            while (now := job.attempts().filter(pk__gte=job.pk).order_by("pk").first()) and not now.finished_at:
                progress(now.step, now.done, now.total)
                helper.join(0.2)
                if not helper.is_alive() and not running.stopping.wait(0.1):
                    helper = threading.Thread(target=_try, args=(now,))
                    helper.start()
    except KeyboardInterrupt:
        running.stopping.set()
        raise
    finally:
        helper.join()
    if now is None or now.state != Job.State.DONE:
        raise Problem((now and now.error) or "The training was stopped.")


def _try(job: Job) -> None:
    for other in job.attempts().filter(state=Job.State.RUNNING):
        running.recover(other)
    (tasks.tune if job.kind == Job.Kind.TUNE else tasks.train).run(job.pk)
    connection.close()
