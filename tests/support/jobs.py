"""Does queued jobs in the test's own thread."""

from django.utils import timezone

from spamweb.digest.tasks import send_digest
from spamweb.jobs.models import Job
from spamweb.mailboxes.lifecycle import request_sync
from spamweb.mailboxes.models import Move
from spamweb.mailboxes.tasks import import_account, sync_account
from spamweb.training.tasks import train, tune
from spamweb.transfers.tasks import erase_user

TASKS = {"sync": sync_account, "import": import_account, "train": train, "tune": tune}
TASKS |= {"digest": send_digest, "erase": erase_user}


def work(kind):
    """Do the waiting jobs of a kind without their delay, and return their errors."""
    waiting = Job.objects.filter(kind=kind, state="waiting")
    waiting.update(due_at=timezone.now())
    ids = list(waiting.values_list("pk", flat=True))
    assert ids, f"no {kind} job is waiting"
    for pk in ids:
        TASKS[kind].run(pk)
    return "".join(Job.objects.filter(pk__in=ids).values_list("error", flat=True))


def sync(account):
    Move.objects.filter(state__in=Move.IN_FLIGHT).update(due_at=timezone.now())
    request_sync(account)
    return work("sync")
