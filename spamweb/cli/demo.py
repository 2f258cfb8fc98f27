"""`spamweb demo`: the product on a made-up mailbox, in a folder that lasts as long as the process."""

import os
import subprocess
import sys
import tempfile
from argparse import Namespace

from django.conf import settings

from spamweb.cli.arguments import parser
from spamweb.cli.site import open_site
from spamweb.cli.terminal import note

# A process of its own, so that the folder goes however this one ends.
_JANITOR = "import shutil, sys; sys.stdin.read(); shutil.rmtree(sys.argv[1], ignore_errors=True)"


def demo(arguments: Namespace) -> None:
    folder = tempfile.mkdtemp(prefix="spamweb-demo-")
    with subprocess.Popen([sys.executable, "-c", _JANITOR, folder], stdin=subprocess.PIPE, start_new_session=True):
        _isolate(folder)
        open_site()
        _serve(arguments.port)


def _isolate(folder: str) -> None:
    """From a real installation's data, and from the network: BERT is fetched only if the user names an encoder."""
    encoder = os.environ.get("SPAMWEB_ENCODER") or "none"
    for name in [name for name in os.environ if name.startswith("SPAMWEB_") or name in ("DATABASE_URL", "REDIS_URL")]:
        del os.environ[name]
    os.environ.update(SPAMWEB_DATA_DIR=folder, SPAMWEB_ENCODER=encoder)


def _serve(port: int) -> None:
    from spamweb.cli.serve import serve  # these need Django to have started
    from spamweb.demo import imap, seeding

    settings.IS_DEMO = True
    settings.SESSION_COOKIE_NAME = "spamweb_demo_session"
    settings.MIDDLEWARE.append("spamweb.demo.visitors.welcome")
    seeding.seed(imap.Server(), note)
    note("The demo needs no password, so anyone on this machine can open it. Nothing in it is kept.")
    serve(parser().parse_args(["serve", "--port", str(port)]))
