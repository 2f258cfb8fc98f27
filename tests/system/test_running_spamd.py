"""spamd's processes, and moving the site that it answers for."""

import os
import signal
import subprocess

import pytest

from tests.support import letters, servers
from tests.support.servers import eventually
from tests.support.spamd import spamc, symbols

pytestmark = pytest.mark.once

VERDICTS = "from spamweb.filtering.models import Verdict; result = Verdict.objects.count()"


def children(pid):
    return list(map(int, subprocess.run(["pgrep", "-P", str(pid)], capture_output=True).stdout.split()))


def test_a_process_that_dies_is_replaced_and_none_outlives_the_first(site):
    with servers.folder() as folder:
        socket = folder / "spamd.sock"
        with site.serving(command=("spamd", "--socket", socket)):
            assert "already in use" in site.run("spamd", "--socket", socket, status=1).stderr
            [supervisor] = children(site.process.pid)
            for worker in eventually(lambda: children(supervisor)):
                os.kill(worker, signal.SIGKILL)
            assert b"UNKNOWN_USER" in spamc(socket, letters.ham(), "-x").stdout
            site.process.kill()
            eventually(lambda: spamc(socket, b"", "-x", "-K", "--connect-retries=1", "--retry-sleep=0").returncode)
        with site.serving(command=("spamd", "--socket", socket)):
            assert spamc(socket, b"", "-x", "-K").returncode == 0
        assert site.processes() == []


def test_a_running_site_moves_from_sqlite_to_postgresql_with_identical_scores(site, postgresql, tiny_bert_folder):
    site.environment["SPAMWEB_ENCODER"] = str(tiny_bert_folder)
    site.add_user("ann")
    site.teach("ann", map(letters.ham, range(30)), map(letters.spam, range(30)))
    site.run("train", "ann")
    mail = letters.write(site.folder / "new", [letters.ham(99), letters.spam(99), letters.doubtful()])
    scores = site.run("check", "ann", mail).stdout
    assert scores != site.run("check", "ann", mail, "--model", "mlp").stdout
    with site.serving("--spamd-port", 0):
        site.run("backup", backup := site.folder / "site.zip")
        answers = [symbols(site.spamd_port, letters.doubtful()) for _ in range(20)]
    assert site.ask(VERDICTS) == 20  # those of the last moment too

    moved = site.on_another_host("moved", DATABASE_URL=servers.new_database(postgresql))
    with moved.serving("--spamd-port", 0):
        assert symbols(moved.spamd_port, letters.doubtful()) == "INBOX,UNKNOWN_USER"
        assert "Restored 1 user, 60 messages, 1 model" in moved.run("restore", backup).stdout
        assert symbols(moved.spamd_port, letters.doubtful()) == answers[-1]
    third = moved.on_another_host("third")  # it has the encoder from the database alone
    assert third.run("check", "ann", mail).stdout == scores
