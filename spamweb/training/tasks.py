from spamweb.jobs.models import Job
from spamweb.jobs.running import Run, job_task
from spamweb.training.fine_tuning import fine_tune, tune_if_due
from spamweb.training.retraining import retrain


@job_task(Job.Kind.TRAIN)
def train(run: Run) -> None:
    retrain(run.job.user, run)
    tune_if_due(run.job.user)


@job_task(Job.Kind.TUNE)
def tune(run: Run) -> None:
    fine_tune(run.job.user, run)
