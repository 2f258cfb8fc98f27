"""`spamweb health`, `backup` and `restore`."""

import socket
from argparse import Namespace

from spamweb.cli.terminal import note, printable, progress_bar
from spamweb.errors import Problem
from spamweb.operations import backups, heartbeat, restoring


def health(arguments: Namespace) -> None:
    processes = list(heartbeat.running().order_by("host", "role"))
    for process in processes:
        print(f"{printable(process.host)}\t{process.role}")
    here = {process.role for process in processes if process.host == socket.gethostname()}
    if missing := [role for role in arguments.roles if role not in here]:
        raise Problem(f"Not running on this host: {', '.join(missing)}.")
    if not processes:
        raise Problem("No process is running.")


def backup(arguments: Namespace) -> None:
    with progress_bar() as progress:
        rows = backups.write(arguments.file, progress)
    print(f"Wrote {_contents(rows)} to {arguments.file}. It holds mail and the key to stored passwords: keep it safe.")


def restore(arguments: Namespace) -> None:
    with progress_bar() as progress:
        restored = restoring.restore(arguments.file, progress, replace=arguments.replace)
    print(f"Restored {_contents(restored.rows)}.")
    for line in restored.notes:
        note(line)


def _contents(rows: dict[str, int]) -> str:
    counts = {"user": rows["accounts.User"], "message": rows["corpus.Message"], "model": rows["training.Artifact"]}
    return ", ".join(f"{count:,} {noun}{'s' * (count != 1)}" for noun, count in counts.items())
