from spamweb.jobs.models import Job
from spamweb.jobs.running import Run, job_task
from spamweb.training.retraining import retrain


@job_task(Job.Kind.TRAIN)
def train(run: Run) -> None:
    retrain(run.job.user, run)
