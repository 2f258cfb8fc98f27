from spamweb.digest.sending import attend
from spamweb.jobs.models import Job
from spamweb.jobs.running import Run, job_task


@job_task(Job.Kind.DIGEST)
def send_digest(run: Run) -> None:
    attend(run)
