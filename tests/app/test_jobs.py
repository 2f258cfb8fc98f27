import threading
from datetime import timedelta
from unittest.mock import Mock

import pytest
from django.db import connection, transaction
from django.utils import timezone
from filelock import FileLock

from spamweb.errors import Problem
from spamweb.jobs import presence, queue, running
from spamweb.jobs.dispatch import SLOTS, dispatch
from spamweb.jobs.models import Job
from spamweb.training.tasks import train


def attempt(job, work):
    if claimed := running._claim(job.pk):
        running._attempt(claimed, work)


def offered(slots=SLOTS):
    celery = Mock()
    dispatch(celery, slots)
    return [call.args[1][0] for call in celery.send_task.call_args_list]


def let_leases_end():
    Job.objects.update(leased_until=timezone.now() - timedelta(seconds=1))


def test_twenty_requests_fold_into_one_job(ann, outsider):
    for _ in range(20):
        queue.enqueue("train", ann.pk)
    queue.enqueue("train", outsider.pk)
    assert queue.pending(ann).count() == queue.pending(outsider).count() == 1


def test_a_job_goes_with_the_transaction_that_asked_for_it(ann):
    with transaction.atomic():
        queue.enqueue("train", ann.pk)
        transaction.set_rollback(True)
    assert not Job.objects.exists()


@pytest.mark.django_db(transaction=True)
def test_workers_that_race_do_the_work_once(ann):
    job, work, start = queue.enqueue("train", ann.pk), Mock(), threading.Barrier(6)

    def worker():
        start.wait()
        attempt(job, work)
        connection.close()

    threads = [threading.Thread(target=worker) for _ in range(6)]
    for step in (threading.Thread.start, threading.Thread.join):
        for thread in threads:
            step(thread)
    assert work.call_count == 1


def test_work_asked_for_during_a_run_waits_for_it(ann):
    second = Mock()
    attempt(queue.enqueue("train", ann.pk), lambda run: attempt(queue.enqueue("train", ann.pk), second))
    second.assert_not_called()
    attempt(queue.pending(ann).get(), second)
    second.assert_called_once()


def test_a_failure_is_shown_and_retried_ever_more_slowly_until_it_clears(ann):
    waits = []
    for _ in range(3):
        attempt(queue.enqueue("sync", ann.pk), Mock(side_effect=Problem("No answer.")))
        waits.append(round((Job.objects.get(state="waiting").due_at - timezone.now()).total_seconds() / 5))
    assert waits == [1, 2, 4]
    assert [job.error for job in queue.failed(ann)] == ["No answer."]
    assert not queue.pending(ann)
    attempt(queue.enqueue("sync", ann.pk), Mock())
    assert not queue.failed(ann)


def test_a_stale_attempt_cannot_publish_and_its_work_is_queued_again(ann):
    publish = Mock()

    def stall(run):
        let_leases_end()
        offered()
        run.confirm()
        publish()

    attempt(queue.enqueue("train", ann.pk), stall)
    publish.assert_not_called()
    assert Job.objects.filter(state="waiting").count() == 1


def test_a_message_that_the_broker_lost_is_sent_again(ann):
    job = queue.enqueue("sync", ann.pk)
    assert offered() == [job.pk]
    assert offered() == []
    let_leases_end()
    assert offered() == [job.pk]


def test_trainings_queue_behind_each_other_but_not_before_mail(ann, outsider):
    first, _, mail = queue.enqueue("train", ann.pk), queue.enqueue("train", outsider.pk), queue.enqueue("sync", ann.pk)
    assert offered() == [first.pk, mail.pk]


def test_the_jobs_of_a_dead_process_are_taken_over_at_once_and_those_of_a_live_one_are_not(ann, settings, tmp_path):
    settings.DATA_DIR = tmp_path
    (tmp_path / "workers").mkdir()
    (tmp_path / "workers" / "dead").touch()
    later = timezone.now() + running.LEASE
    for subject, worker in enumerate(["dead", "alive"]):
        Job.objects.create(
            kind="sync", user=ann, subject_id=subject, state="running", worker=worker, leased_until=later
        )
    with FileLock(tmp_path / "workers" / "alive"):
        for name in presence.departed():
            running.take_over(name)
    assert offered() == [Job.objects.get(state="waiting", subject_id=0).pk]
    assert Job.objects.get(subject_id=1).state == "running"


def test_each_worker_offers_as_many_jobs_as_it_has_room_for_of_its_own_kinds(ann, outsider, monkeypatch):
    first, second = queue.enqueue("train", ann.pk), queue.enqueue("train", outsider.pk)
    assert offered({"sync": 12}) == []
    assert (offered({"train": 1}), offered({"train": 1})) == ([first.pk], [])
    monkeypatch.setattr(presence, "NAME", "another")
    assert offered({"train": 1}) == [second.pk]


def test_a_worker_without_room_hands_a_job_back(ann, monkeypatch):
    job = queue.enqueue("train", ann.pk)
    offered()
    monkeypatch.setitem(running.slots, "train", threading.Semaphore(0))
    train.run(job.pk)
    assert offered() == [job.pk]


def test_work_that_completes_with_its_result_is_not_repeated_after_a_crash(ann):
    running.Run(running._claim(queue.enqueue("train", ann.pk).pk)).complete()
    running.take_over(presence.NAME)
    assert not queue.pending(ann)
