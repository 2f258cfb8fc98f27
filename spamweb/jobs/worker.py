"""A Celery worker and its dispatcher, as threads of the current process."""

import threading
from collections.abc import Mapping

from celery import Celery

from spamweb.errors import Problem
from spamweb.jobs import dispatch, presence, running

app = Celery("spamweb")
app.config_from_object("django.conf:settings", namespace="CELERY")
app.autodiscover_tasks()


def start(slots: Mapping[str, int]) -> list[threading.Thread]:
    with app.connection_for_write() as broker:
        try:
            broker.ensure_connection(max_retries=0)
        except Exception as error:
            raise Problem(f"Cannot reach Redis at {broker.as_uri()}: {error}") from error
    presence.announce()
    running.slots.update({kind: threading.Semaphore(count) for kind, count in slots.items()})
    worker = app.WorkController(
        pool="threads",
        concurrency=sum(slots.values()) + 2,  # the spare ones hand back what there is no room for
        queues=[str(kind) for kind in slots],
        use_eventloop=False,  # it needs the main thread
        without_gossip=True,
        without_heartbeat=True,
        without_mingle=True,
    )
    threads = [
        threading.Thread(target=worker.start, name="celery", daemon=True),
        threading.Thread(target=dispatch.dispatch_until_stopped, args=(app, slots), name="dispatch", daemon=True),
    ]
    for thread in threads:
        thread.start()
    return threads
