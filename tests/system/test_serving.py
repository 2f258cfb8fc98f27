import shutil
import socket
import subprocess
import sys
import sysconfig
from pathlib import Path
from urllib.error import HTTPError
from urllib.request import urlopen

import pytest

from tests.support import letters, servers
from tests.support.servers import eventually

CHECKOUT = Path(__file__).parents[2]


def test_a_first_start_is_private_and_not_in_debug_mode(site):
    site.data.mkdir(mode=0o755)
    with site.serving():
        assert "Create admin" in urlopen(site.setup_link).read().decode()
        with pytest.raises(HTTPError) as missing:
            urlopen(f"{site.url}/no-such-page")
        assert "There is nothing at this address" in missing.value.read().decode()
        assert [path.name for path in (site.data, *site.data.iterdir()) if path.stat().st_mode & 0o077] == []
    assert (site.data / "secret.key").read_text() != (site.data / "credentials.key").read_text()


def test_ctrl_c_during_training_leaves_no_process_and_the_next_start_carries_on(site, mailbox):
    mailbox.fill()
    site.add_user("ann")
    site.add_account("ann", mailbox.details, servers.PASSWORD, "--mode", "filter")
    with site.serving():
        eventually(lambda: len(site.processes()) == 2)
    assert (site.process.returncode, site.processes()) == (0, [])
    with site.serving():
        assert site.settled("ann")["ready"]
        mailbox.deliver(letters.spam(subject="Claim your prize"))
        eventually(lambda: "Claim your prize" in mailbox.subjects("Junk") + mailbox.subjects("Quarantine"))


def test_a_port_in_use_is_named(site):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert (
            "already in use" in site.run("serve", "--port", taken.getsockname()[1], "--spamd-port", 0, status=1).stderr
        )


@pytest.mark.parametrize(
    ("name", "url", "complaint"),
    [
        ("DATABASE_URL", "postgresql://me:hunter2@127.0.0.1:{}/mail", "Cannot open the database"),
        ("REDIS_URL", "redis://:hunter2@127.0.0.1:{}", "Cannot reach Redis"),
        ("DATABASE_URL", "mysql://me:hunter2@127.0.0.1:{}/mail", "must start with postgresql://"),
    ],
)
def test_a_server_that_is_not_there_is_named_without_its_password(site, name, url, complaint):
    site.environment[name] = url.format(servers.free_port())
    error = site.run("serve", "--port", 0, status=1).stderr
    assert complaint in error
    assert "hunter2" not in error


def test_a_wheel_serves_the_dashboard_from_outside_the_checkout(site, tmp_path):
    target = tmp_path / "installed"
    install = ["-m", "pip", "install", "--no-deps", "--no-build-isolation", "--target", target, CHECKOUT]
    subprocess.run([sys.executable, *install], check=True, capture_output=True)
    # -S leaves out the .pth file that points at the checkout.
    site.command = [sys.executable, "-S", shutil.which("spamweb", path=target / "bin")]
    site.environment["PYTHONPATH"] = f"{target}:{sysconfig.get_path('purelib')}"
    with site.serving():
        assert "Create admin" in urlopen(site.setup_link).read().decode()
        assert b"--accent" in urlopen(f"{site.url}/static/spamweb.css").read()
