"""Separate processes that share nothing but PostgreSQL and Redis, and what goes wrong among them."""

import os
import signal
from contextlib import ExitStack

import psycopg
import pytest
import redis
from celery import Celery
from cryptography.fernet import Fernet

from tests.support import letters, servers
from tests.support.servers import eventually
from tests.support.site import Site
from tests.support.spamd import spamc, symbols

pytestmark = pytest.mark.once


class Cluster(Site):
    def one(self, query):
        with psycopg.connect(self.environment["DATABASE_URL"]) as connection:
            return (connection.execute(query).fetchone() or [None])[0]

    def versions(self, user):
        owner = f"SELECT id FROM accounts_user WHERE username = '{user}'"
        return self.one(f"SELECT count(*) FROM training_modelversion WHERE user_id = ({owner})")

    def idle(self):
        unfinished = "SELECT count(*) FROM jobs_job WHERE finished_at IS NULL AND kind = 'train'"
        eventually(lambda: not self.one(unfinished), 120)


def halt_training(workers):
    """Wait for a training to start, and hold it there. Returns its worker and its process."""
    worker, pids = eventually(lambda: next(((one, pids) for one in workers if len(pids := one.processes()) > 1), None))
    [child] = set(map(int, pids)) - {worker.process.pid}
    os.kill(child, signal.SIGSTOP)
    return worker, child


def test_two_workers_lose_nothing_and_double_nothing(tmp_path, mailbox):
    with ExitStack() as stack:
        database, broker = stack.enter_context(servers.postgresql()), stack.enter_context(servers.redis())
        keys = {f"SPAMWEB_{name}_KEY": Fernet.generate_key().decode() for name in ("SECRET", "CREDENTIALS")}
        site = Cluster(tmp_path, DATABASE_URL=servers.new_database(database), REDIS_URL=broker.url, **keys)

        def start(name, *command):
            return stack.enter_context(site.on_another_host(name).serving(command=command))

        site.url = start("web", "web", "--port", 0).url
        spamd = start("spamd", "spamd", "--port", 0).spamd_port
        workers, watchers = [start(name, "worker") for name in "ab"], [start(name, "watch") for name in "cd"]
        mailbox.fill()
        site.add_user("ann", "--admin")
        site.add_user("bob")
        site.teach("bob", map(letters.ham, range(30)), map(letters.spam, range(30)))
        site.add_account("ann", mailbox.details, servers.PASSWORD, "--mode", "filter")
        ann, bob = site.program("ann"), site.program("bob")
        eventually(lambda: site.versions("ann"), 120)
        site.idle()
        ann.call("PUT", "/thresholds", json={"quarantine": 0.5, "junk": 0.5})
        subjects = []

        def deliver_spam():
            for _ in range(3):
                subjects.append(f"Claim your FREE prize, number {len(subjects)}")
                mailbox.deliver(letters.spam(len(subjects), subjects[-1]))

        def is_sorted():
            return sorted(name for name in mailbox.subjects("Junk") if "number" in name) == sorted(subjects)

        # A worker is killed in mid-training, and so is a watcher. Redis is flushed, and then restarted.
        had = site.versions("bob")
        bob.call("POST", "/models/train")
        victim, _ = halt_training(workers)
        victim.kill()
        watchers[0].kill()
        workers.remove(victim)
        deliver_spam()
        redis.from_url(broker.url).flushall()
        eventually(is_sorted)
        with broker.stopped():
            deliver_spam()
            assert ann.get(f"{site.url}/health/").json()["failing"] == ["redis"]
            assert ann.call("GET", "/thresholds")["junk"] == 0.5
        eventually(is_sorted)
        site.idle()
        assert site.versions("bob") == had + 1
        workers.append(start("e", "worker"))

        # A task is delivered again and again: before, while and after it runs.
        ann.call("POST", "/models/train")
        job = site.one("SELECT max(id) FROM jobs_job WHERE kind = 'train'")
        with Celery(broker=broker.url, set_as_current=False, fixups=[]) as celery:
            for wait in (list, list, lambda: os.kill(halt_training(workers)[1], signal.SIGCONT), site.idle, list):
                wait()
                celery.send_task("train", [job], queue="train")
        eventually(lambda: not redis.from_url(broker.url).llen("train"))
        assert site.versions("ann") == 2

        # A rollback during a training stands.
        ann.call("POST", "/models/train")
        _, child = halt_training(workers)
        ann.call("PUT", "/models/rollback?number=1")
        os.kill(child, signal.SIGCONT)
        site.idle()
        assert (site.versions("ann"), ann.call("GET", "/models/state")["live"]) == (3, 1)

        # The database restarts during a training that a label has asked for, with mail coming in by both ways.
        taught = bob.call("POST", "/feedback?label=spam", data=letters.spam(77))["id"]
        bob.call("POST", "/models/train")
        halt_training(workers)
        for _ in range(30):  # so that each of spamd's processes has his filter
            symbols(spamd, letters.ham(), "bob")
        with database.stopped():
            deliver_spam()
            answers = [symbols(spamd, letters.spam(seed), "bob") for seed in range(10)]
            assert b"X-Spam-Verdict: inbox" in spamc(spamd, letters.spam(), "-x", user="someone").stdout
            assert ann.get(f"{site.url}/health/").json()["failing"] == ["database"]
        eventually(is_sorted)
        site.idle()
        assert site.versions("bob") == had + 2
        judged = 30 + sum("BY_" in answer for answer in answers)
        eventually(lambda: bob.call("GET", "/history")["count"] == judged > 30)
        assert bob.call("GET", f"/messages/{taught}")["label"] == "spam"

        assert site.status("ann")["labels"] == {"ham": 30, "spam": 30, "sent": 0}
        assert site.one("SELECT count(*) FROM mailboxes_move") == len(subjects)
        assert (len(mailbox.subjects()), len(mailbox.subjects("Junk"))) == (30, 30 + len(subjects))
