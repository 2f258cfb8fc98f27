"""`spamweb serve`: the dashboard, the workers and the watchers in one process."""

import os
import resource
import signal
import sys
import threading
from argparse import Namespace
from contextlib import suppress

from django.conf import settings
from django.core.wsgi import get_wsgi_application
from django.urls import reverse
from waitress import create_server

from spamweb import environment
from spamweb.accounts import first_admin
from spamweb.errors import Problem
from spamweb.jobs import running, worker
from spamweb.mailboxes import watching


def serve(arguments: Namespace) -> None:
    _allow_many_sockets()
    try:
        server = create_server(
            get_wsgi_application(),
            host=arguments.host,
            port=arguments.port,
            threads=8,
            ident="",
            asyncore_use_poll=True,  # select() fails once many mailboxes hold sockets
            max_request_body_size=settings.MAX_REQUEST_BYTES,
        )
    except (OSError, ValueError) as error:
        raise Problem(f"Cannot listen on {arguments.host}, port {arguments.port}: {error}. Try --port.") from error
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, lambda *_: running.stopping.set())
    worker.start()
    watching.start()
    threading.Thread(target=server.run, name="web", daemon=True).start()

    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(arguments.host, arguments.host)
    host = f"[{host}]" if ":" in host else host
    settings.ALLOWED_HOSTS.append(host)
    address = f"http://{host}:{getattr(server, 'effective_port', arguments.port)}"
    if not environment.text("SPAMWEB_PUBLIC_URL"):
        settings.PUBLIC_URL = address
    token = first_admin.issue_token()
    print(f"spamweb is running at {address}/ with its data in {settings.DATA_DIR}. Ctrl-C stops it.")
    if token:
        print(f"Create the first admin with this one-time link:\n\n    {address}{reverse('setup', args=[token])}\n")
    sys.stdout.flush()

    running.stopping.wait()
    worker.stop()
    os._exit(0)  # a thread may be stuck on a silent mail server, and all work is safe to cut short


def _allow_many_sockets() -> None:
    """Each mailbox takes two, and the usual limit is 1,024 or less."""
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    with suppress(ValueError, OSError):
        wanted = 10_000 if hard == resource.RLIM_INFINITY else min(hard, 10_000)
        resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, wanted), hard))
