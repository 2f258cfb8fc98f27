"""`spamweb train`."""

import threading
from argparse import Namespace

from django.db import connection

from spamweb.accounts.users import find_user
from spamweb.cli.status import describe_model
from spamweb.cli.terminal import progress_bar
from spamweb.corpus import labels
from spamweb.errors import Problem
from spamweb.jobs import running
from spamweb.jobs.models import Job
from spamweb.training import tasks, versions
from spamweb.training.retraining import request_training


def train(arguments: Namespace) -> None:
    user = find_user(arguments.user)
    if missing := labels.counts(user).missing:
        raise Problem(missing)
    job = _see_through(request_training(user))
    if job.state != Job.State.DONE:
        raise Problem(job.error or "The training was interrupted.")
    newest, live = versions.history(user)[0], versions.live(user)
    print(f"Trained {describe_model(newest)}")
    if live and live.version != newest:
        print(f"Version {live.version.number} stays live until an admin lifts the rollback.")


def _see_through(job: Job) -> Job:
    """Do the job here, or follow it if a server's worker gets to it first."""
    helper = None
    try:
        with progress_bar() as progress:
            while not (job := job.attempts().filter(pk__gte=job.pk).earliest("pk")).finished_at:
                progress(job.step, job.done, job.total)
                if not (helper and helper.is_alive()):
                    helper = threading.Thread(target=_try, args=(job,))
                    helper.start()
                helper.join(0.2)
                running.stopping.wait(0.02)
    finally:
        running.stopping.set()
        if helper:
            helper.join()
    return job


def _try(job: Job) -> None:
    for other in job.attempts().filter(state=Job.State.RUNNING):
        running.recover(other)
    tasks.train.run(job.pk)
    connection.close()
