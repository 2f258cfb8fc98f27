from spamweb.jobs.models import Job
from spamweb.jobs.running import Run, job_task
from spamweb.mailboxes.importing import import_history
from spamweb.mailboxes.models import Account
from spamweb.mailboxes.syncing import sync


@job_task(Job.Kind.IMPORT)
def import_account(run: Run) -> None:
    if account := _account(run):
        import_history(account, run)


@job_task(Job.Kind.SYNC)
def sync_account(run: Run) -> None:
    if account := _account(run):
        sync(account, run)


def _account(run: Run) -> Account | None:
    return Account.objects.select_related("user").filter(pk=run.job.subject_id, user__is_active=True).first()
