"""Private instances of real servers, on loopback."""

import grp
import os
import pwd
import shutil
import signal
import socket
import subprocess
import tempfile
import time
import uuid
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

import psycopg
import pytest
import trustme

PASSWORD = "mail-password"  # of every login but the one below
ODD_LOGIN, ODD_PASSWORD = "søren k", 'blåbær "grød" \\'
IS_ROOT = os.geteuid() == 0
UNPRIVILEGED = pwd.getpwnam("nobody") if IS_ROOT else pwd.getpwuid(os.geteuid())


def require(program, package):
    folders = [os.environ["PATH"], "/usr/sbin", *map(str, Path("/usr/lib/postgresql").glob("*/bin"))]
    return shutil.which(program, path=os.pathsep.join(folders)) or pytest.skip(
        f"{program} is not installed: apt-get install {package}"
    )


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def eventually(check, seconds=60):
    deadline = time.monotonic() + seconds
    while not (result := check()):
        assert time.monotonic() < deadline, f"still false after {seconds} s"
        time.sleep(0.05)
    return result


def listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@contextmanager
def folder():
    """Outside pytest's own folder, which an unprivileged server cannot enter."""
    with tempfile.TemporaryDirectory(prefix="spamweb-", ignore_cleanup_errors=True) as name:
        os.chown(name, UNPRIVILEGED.pw_uid, -1)
        Path(name).chmod(0o755)
        yield Path(name)


@contextmanager
def running(command, port, stop=signal.SIGTERM, **options):
    with tempfile.TemporaryFile("w+") as log:
        process = subprocess.Popen(command, stdout=log, stderr=log, **options)
        try:
            eventually(lambda: process.poll() is not None or listening(port))
            log.seek(0)
            assert process.poll() is None, log.read()
            yield
        finally:
            process.send_signal(stop)
            process.wait()


@dataclass
class Dovecot:
    port: int  # plain, or STARTTLS
    tls_port: int  # its certificate is for "localhost" alone
    authority: Path

    @property
    def home(self):
        return self.authority.parent


@contextmanager
def dovecot(extra="", files=None, prepare=lambda home: None):
    program = require("dovecot", "dovecot-imapd")
    if not subprocess.check_output([program, "--version"]).startswith(b"2.3"):
        pytest.skip("these tests configure Dovecot 2.3: install dovecot-imapd from Debian 12")
    with folder() as home:
        server = Dovecot(free_port(), free_port(), home / "authority.pem")
        authority = trustme.CA()
        authority.cert_pem.write_to_path(server.authority)
        authority.issue_cert("localhost").private_key_and_cert_chain_pem.write_to_path(home / "server.pem")
        for name, text in {"passwd": f"{ODD_LOGIN}:{{PLAIN}}{ODD_PASSWORD}\n", **(files or {})}.items():
            (home / name).write_text(text)
            (home / name).chmod(0o644)
        user, group = UNPRIVILEGED.pw_name, grp.getgrgid(UNPRIVILEGED.pw_gid).gr_name
        template = Path(__file__).with_name("dovecot.conf").read_text() + extra
        values = {"HOME": home, "USER": user, "GROUP": group, "PASSWORD": PASSWORD, "PORT": server.port}
        for name, value in (values | {"TLS_PORT": server.tls_port}).items():
            template = template.replace(f"@{name}@", str(value))
        (home / "dovecot.conf").write_text(template)
        prepare(home)
        with running([program, "-F", "-c", home / "dovecot.conf"], server.port, umask=0o022):
            yield server


class Restartable:
    def __init__(self, port, running):
        self.port, self._running, self._stack = port, running, ExitStack()

    def __enter__(self):
        self._stack.enter_context(self._running())
        return self

    def __exit__(self, *_):
        self._stack.close()

    @contextmanager
    def stopped(self):
        self._stack.close()
        yield
        self.__enter__()


@contextmanager
def postgresql():
    initdb = Path(require("initdb", "postgresql")).resolve()
    with folder() as home:
        options = {"user": UNPRIVILEGED.pw_uid if IS_ROOT else None, "cwd": home}
        create = [initdb, "--no-sync", "--auth=trust", "--username=spamweb", "--encoding=UTF8", "--no-locale", "data"]
        subprocess.run(create, check=True, capture_output=True, **options)
        port = free_port()
        command = [initdb.with_name("postgres"), "-D", "data", "-F", "-h", "127.0.0.1", "-p", str(port), "-k", ""]

        @contextmanager
        def ready():
            with running(command, port, signal.SIGINT, **options):
                probe = [initdb.with_name("pg_isready"), "-q", "-h", "127.0.0.1", "-p", str(port)]
                eventually(lambda: subprocess.run(probe).returncode == 0)
                yield

        with Restartable(port, ready) as server:
            yield server


def new_database(server):
    """Its URL."""
    url, name = f"postgresql://spamweb@127.0.0.1:{server.port}", f"s{uuid.uuid4().hex}"
    with psycopg.connect(f"{url}/postgres", autocommit=True) as connection:
        connection.execute(f"CREATE DATABASE {name}")
    return f"{url}/{name}"


@contextmanager
def redis():
    port = free_port()
    command = [require("redis-server", "redis-server"), "--bind", "127.0.0.1", "--port", str(port), "--save", ""]
    with folder() as home, Restartable(port, lambda: running(command, port, cwd=home)) as server:
        server.url = f"redis://127.0.0.1:{port}/0"
        yield server
