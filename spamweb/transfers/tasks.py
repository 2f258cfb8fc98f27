from spamweb.jobs.models import Job
from spamweb.jobs.running import Run, job_task
from spamweb.transfers import leaving, uploads
from spamweb.transfers.models import Upload


@job_task(Job.Kind.UPLOAD)
def import_upload(run: Run) -> None:
    if run.job.subject_id == uploads.SWEEP:
        uploads.sweep(run.job.user)
    elif upload := Upload.objects.filter(pk=run.job.subject_id, state=Upload.State.IMPORTING).first():
        uploads.carry_out(upload, run)


@job_task(Job.Kind.ERASE)
def erase_user(run: Run) -> None:
    leaving.erase(run.job.user, run)
