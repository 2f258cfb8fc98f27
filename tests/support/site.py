"""The installed product, run as its users run it."""

import json
import os
import re
import signal
import sqlite3
import subprocess
import sys
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from tests.support import letters
from tests.support.browsing import Program
from tests.support.servers import eventually

PASSWORD = "a long pass phrase"


class Site:
    def __init__(self, folder, command=None, **environment):
        self.folder, self.data = folder, folder / "data"
        self.command = command or [Path(sys.executable).with_name("spamweb")]
        self.environment = os.environ | {"SPAMWEB_DATA_DIR": str(self.data)} | environment

    def on_another_host(self, name, **environment):
        """With the same settings, but a data folder of its own."""
        (folder := self.folder / name).mkdir()
        return Site(folder, self.command, **self.environment | {"SPAMWEB_DATA_DIR": str(folder / "data")} | environment)

    def run(self, *arguments, stdin="", status=0):
        command = [*self.command, *map(str, arguments)]
        done = subprocess.run(
            command, input=stdin, env=self.environment, cwd=self.folder, text=True, capture_output=True
        )
        assert done.returncode == status, done.stderr
        assert "Traceback" not in done.stderr, done.stderr
        return done

    def add_user(self, name, *options):
        self.run("user", "add", name, "--password-stdin", *options, stdin=PASSWORD + "\n")

    def add_account(self, user, details, password, *options, status=0):
        named = [part for name, value in details.items() for part in (f"--{name}", value)]
        return self.run("account", "add", user, *named, *options, "--password-stdin", stdin=password, status=status)

    def teach(self, user, good, bad):
        for label, mail in (("ham", good), ("spam", bad)):
            self.run("import", user, letters.write(self.folder / f"{user}-{label}", mail), "--as", label)

    def program(self, user):
        return Program(self.url, self.run("user", "token", user).stdout)

    def status(self, user):
        return json.loads(self.run("status", user, "--json").stdout)

    def ask(self, code):
        """Run Python against the site's database, and return what it calls `result`."""
        code += "\nimport json; print(json.dumps(result))"
        return json.loads(self.run("django", "shell", "--no-imports", "-v0", "-c", code).stdout)

    def wait_for(self, query, seconds=60):
        """Until it gives a true value, on SQLite. Asking through a command would take much of a core."""
        with closing(sqlite3.connect(Path(self.environment["SPAMWEB_DATA_DIR"], "spamweb.sqlite3"))) as database:
            eventually(lambda: database.execute(query).fetchall()[0][0], seconds)

    def kill(self):
        """The whole service, without warning."""
        self.process.send_signal(signal.SIGSTOP)  # so that it starts no more
        for pid in reversed(self.processes()):
            with suppress(ProcessLookupError):
                os.kill(int(pid), signal.SIGKILL)
        self.process.wait()

    def settled(self, user):
        return eventually(lambda: (status := self.status(user))["pending_jobs"] == 0 and status, 300)

    @property
    def output(self):
        return (self.folder / "serve.log").read_text()

    @property
    def setup_link(self):
        return eventually(lambda: re.search(r"http://\S+/setup/\S+", self.output))[0]

    @contextmanager
    def serving(self, *options, command=("serve", "--port", 0)):
        with (self.folder / "serve.log").open("w") as log:
            command = [*self.command, *map(str, (*command, *options))]
            self.process = subprocess.Popen(
                command, env=self.environment, cwd=self.folder, stdout=log, stderr=log, start_new_session=True
            )
        try:
            eventually(lambda: "Ctrl-C" in self.output or self.process.poll() is not None)
            assert self.process.poll() is None, self.output
            self.url = (found := re.search(r"(http://\S+)/ ", self.output)) and found[1]
            self.spamd_port = (found := re.search(r"spamd .* port (\d+)", self.output)) and int(found[1])
            yield self
        finally:
            if self.process.poll() is None:
                os.killpg(self.process.pid, signal.SIGINT)  # as Ctrl-C does
                self.process.wait(20)
        assert "Traceback" not in self.output, self.output

    def megabytes(self):
        """Of all its processes, with shared pages counted once (PSS)."""
        files = [f"/proc/{pid}/smaps_rollup" for pid in self.processes()]
        sizes = subprocess.run(["grep", "-hs", "^Pss:", *files], stdin=subprocess.DEVNULL, capture_output=True)
        return sum(map(int, sizes.stdout.split()[1::3])) / 1024

    def processes(self):
        """Those that `serve` started, itself included."""
        listing = subprocess.run(["pgrep", "-s", str(self.process.pid)], capture_output=True, text=True)
        return listing.stdout.split()
