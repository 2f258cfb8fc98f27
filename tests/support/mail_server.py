"""Postfix and Dovecot on loopback, with what the manual says added to a plain installation of each."""

import os
import re
import shutil
import smtplib
import subprocess
from contextlib import contextmanager
from pathlib import Path

import pytest

from tests.support import servers
from tests.support.servers import require

MANUAL = (Path(__file__).parents[2] / "docs/mail-server.md").read_text()
POSTCONF, DOVECOT_CONF, SIEVE, WRAPPER, COMMANDS, START = re.findall(r"^```\w*\n(.*?)^```", MANUAL, re.S | re.M)
MASTER_PASSWORD = "0123456789abcdef"

_MAIN_CF = """compatibility_level = 3.6
queue_directory = {home}/spool
data_directory = {home}/data
maillog_file = {home}/log
maillog_file_prefixes = {home}
myhostname = mail.home.example
mydestination =
alias_maps =
inet_interfaces = 127.0.0.1
inet_protocols = ipv4
smtpd_peername_lookup = no
virtual_mailbox_domains = home.example
default_transport = error:nothing leaves this server
relay_transport = error:nothing leaves this server
"""
_DAEMONS = {"rewrite": "trivial-rewrite", "defer": "bounce", "trace": "bounce", "retry": "error"}


class MailServer:
    def __init__(self, smtp_port, dovecot):
        self.smtp_port, self.dovecot = smtp_port, dovecot
        url = re.search('SPAMWEB_SITE_IMAP_URL="(.*)"', START)[1].replace("$MASTER_PASSWORD", MASTER_PASSWORD)
        self.environment = {"SPAMWEB_SITE_IMAP_URL": url.replace(":143", f":{dovecot.port}")}

    def send(self, raw, *recipients):
        with smtplib.SMTP("127.0.0.1", self.smtp_port, "sender.example") as client:
            client.sendmail("sender@sender.example", recipients, raw.replace(b"\n", b"\r\n"))


@contextmanager
def mail_server(spamd_port):
    postfix = require("postfix", "postfix")
    require("sievec", "dovecot-sieve dovecot-lmtpd")
    if not servers.IS_ROOT:
        pytest.skip("Postfix runs only as root")
    with servers.folder() as home:
        port = servers.free_port()
        _install_postfix(home, port)
        _shell(POSTCONF, MAIL_CONFIG=str(home))
        subprocess.run([postfix, "-c", home, "check"], check=True, umask=0o022)

        def here(text, etc="@HOME@"):
            text = text.replace("/etc/dovecot", str(etc)).replace("/var/spool/postfix", f"{home}/spool")
            return text.replace("-p 783", f"-p {spamd_port}").replace("root:dovecot", "root:nogroup")

        def follow_the_manual(etc):
            (etc / "spamweb/bin").mkdir(parents=True)
            (etc / "spamweb/filter.sieve").write_text(SIEVE)
            (etc / "spamweb/bin/spamweb").write_text(here(WRAPPER))
            subprocess.run(["chmod", "-R", "a+rX", etc / "spamweb"], check=True)
            pointed = re.sub(r"\b(sievec|doveadm) ", rf"\1 -c {etc}/dovecot.conf ", here(COMMANDS, etc))
            _shell(pointed, MASTER_PASSWORD=MASTER_PASSWORD)

        daemons = subprocess.check_output([require("postconf", "postfix"), "-dh", "daemon_directory"], text=True)
        with (
            servers.dovecot(here(DOVECOT_CONF), prepare=follow_the_manual) as dovecot,
            servers.running([Path(daemons.strip(), "master"), "-c", home, "-d"], port, start_new_session=True),
        ):
            try:
                yield MailServer(port, dovecot)
            finally:  # pytest shows it after a failure
                print((home / "log").read_text(), (dovecot.home / "log").read_text())


def _install_postfix(home, port):
    os.chown(home, 0, 0)
    (home / "main.cf").write_text(_MAIN_CF.format(home=home))
    lines = [
        f"127.0.0.1:{port} inet n - n - - smtpd",
        "cleanup unix n - n - 0 cleanup",
        "qmgr unix n - n 300 1 qmgr",
        "postlog unix-dgram n - n - 1 postlogd",
    ]
    for name in ("bounce", "error", "lmtp", "anvil", "scache", "proxymap", *_DAEMONS):
        lines.append(f"{name} unix - - n - - {_DAEMONS.get(name, name)}")
    (home / "master.cf").write_text("\n".join(lines) + "\n")
    for name in ("spool", "data"):
        (home / name).mkdir()
    subprocess.run(["chmod", "-R", "a+rX", home], check=True)
    shutil.chown(home / "data", "postfix")


def _shell(commands, **environment):
    environment = os.environ | {"PATH": f"{os.environ['PATH']}:/usr/sbin"} | environment
    subprocess.run(["sh", "-ec", commands], env=environment, check=True, umask=0o022)
