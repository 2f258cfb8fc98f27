"""A Celery worker and its dispatcher, as threads of the current process."""

import threading
import time

from celery import Celery

from spamweb.errors import Problem
from spamweb.jobs import dispatch, presence, running

app = Celery("spamweb")
app.config_from_object("django.conf:settings", namespace="CELERY")
app.autodiscover_tasks()


def start() -> None:
    with app.connection_for_write() as broker:
        try:
            broker.ensure_connection(max_retries=0)
        except Exception as error:
            raise Problem(f"Cannot reach Redis at {broker.as_uri()}: {error}") from error
    for name in presence.departed():
        running.take_over(name)
    presence.announce()
    worker = app.WorkController(
        pool="threads",
        concurrency=sum(dispatch.SLOTS.values()),
        queues=[str(kind) for kind in dispatch.SLOTS],
        use_eventloop=False,  # it needs the main thread
        without_gossip=True,
        without_heartbeat=True,
        without_mingle=True,
    )
    threading.Thread(target=worker.start, name="celery", daemon=True).start()
    threading.Thread(target=dispatch.dispatch_until_stopped, args=(app,), name="dispatch", daemon=True).start()


def stop(patience_seconds: float = 5) -> None:
    """Give running jobs a moment to hand themselves back. Any that do not are recovered when their lease ends."""
    running.stopping.set()
    deadline = time.monotonic() + patience_seconds
    while running.active and time.monotonic() < deadline:
        time.sleep(0.02)
