"""Debian's Rspamd, SpamAssassin and bogofilter, with stock rules and a Bayes classifier, and no network checks."""

import asyncio
import os
import shutil
import subprocess
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

from tests.support import servers

RSPAMD_SCANS, RSPAMD_LEARNS, SPAMD = 11333, 11334, 7831
CORES = os.cpu_count()

_NEED_A_NETWORK = [
    *("arc", "asn", "dkim", "dkim_signing", "dmarc", "emails", "fuzzy_check", "hfilter", "mid", "multimap"),
    *("mx_check", "once_received", "phishing", "rbl", "rspamd_update", "spf", "surbl", "url_redirector", "whitelist"),
]
_NO_DNS = 'dns {nameserver = "127.0.0.1"; timeout = 1ms; retransmits = 1}'
_KEEP_STATE = ["greylist", "history_redis", "neural", "ratelimit", "replies", "reputation"]


async def exchange(port, data):
    reader, writer = await asyncio.open_connection("127.0.0.1", port)
    writer.write(data)
    reply = await reader.read()
    writer.close()
    return reply


def post(route, raw):
    return f"POST {route} HTTP/1.0\r\nContent-Length: {len(raw)}\r\n\r\n".encode() + raw


@contextmanager
def rspamd(cache):
    """`cache` keeps its compiled rules from one run to the next."""
    with tempfile.TemporaryDirectory() as home, servers.redis() as redis:
        settings = {f"{module}.conf": "enabled = false;" for module in _NEED_A_NETWORK + _KEEP_STATE} | {
            "redis.conf": f'servers = "127.0.0.1:{redis.port}";',
            "worker-normal.inc": f"count = {CORES};",
            "logging.inc": 'level = "error";',
            "options.inc": f'filters = "chartable,regexp"; {_NO_DNS}',
        }
        Path(home, "local.d").mkdir()
        for name, text in settings.items():
            Path(home, "local.d", name).write_text(text + "\n")
        compiling = 10 if cache.exists() else 90
        cache.mkdir(exist_ok=True)
        places = [f"--var={name}={home}" for name in ("LOCAL_CONFDIR", "RUNDIR", "LOGDIR")] + [f"--var=DBDIR={cache}"]
        with servers.running(["rspamd", "--no-fork", "--insecure", *places], RSPAMD_SCANS):
            time.sleep(compiling)  # it answers before then, but more slowly
            yield


@contextmanager
def spamassassin(good, bad):
    with servers.folder() as home:
        site = shutil.copytree("/etc/spamassassin", home / "site", ignore=shutil.ignore_patterns("*keys"))
        settings = [f"bayes_path {home}/bayes", "bayes_file_mode 0777", "bayes_auto_learn 0", "dns_available no"]
        (site / "local.cf").write_text("\n".join(settings) + "\n")
        options = ["--local", f"--siteconfigpath={site}"]
        for label, files in (("--ham", good), ("--spam", bad)):
            subprocess.run(["sa-learn", *options, label, *files], check=True, capture_output=True)
        options += ["--nouser-config", "--username=nobody", f"--listen=127.0.0.1:{SPAMD}", f"--max-children={CORES}"]
        with servers.running(["spamd", *options, f"--min-children={CORES}", "--syslog=null"], SPAMD):
            yield


def bogofilter(home, option, files):
    """Returns its lines."""
    command = ["bogofilter", "--no-config-file", "-d", home, option, "-b"]
    done = subprocess.run(command, input="".join(f"{file}\n" for file in files), text=True, capture_output=True)
    assert not done.stderr, done.stderr
    return done.stdout.splitlines()
