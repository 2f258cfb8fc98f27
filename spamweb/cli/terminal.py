"""What the commands share: progress on standard error, passwords, and text that is safe to print."""

import re
import sys
from argparse import Namespace
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from getpass import getpass

from spamweb.errors import Problem

_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff\u2028\u2029]")


@contextmanager
def progress_bar() -> Iterator[Callable[[str, int, int], None]]:
    """A bar on a terminal; elsewhere, a line for each step."""
    if not sys.stderr.isatty():
        steps = set()

        def announce(step: str, done: int, total: int) -> None:
            if step and step not in steps:
                steps.add(step)
                note(step)

        yield announce
        return

    from rich.console import Console
    from rich.markup import escape
    from rich.progress import MofNCompleteColumn, Progress

    columns = (*Progress.get_default_columns()[:2], MofNCompleteColumn())
    with Progress(*columns, console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task("", total=None)
        yield lambda step, done, total: bar.update(task, description=escape(step), completed=done, total=total or None)


def note(text: str) -> None:
    print(printable(text), file=sys.stderr)


def printable(text: object) -> str:
    """On one line, and unable to steer a terminal or add a column."""
    line = _CONTROL.sub(lambda match: match[0].encode("unicode_escape").decode(), str(text))
    return line.encode(sys.stdout.encoding, "backslashreplace").decode(sys.stdout.encoding)


def read_password(arguments: Namespace) -> str:
    if arguments.password_stdin:
        password = sys.stdin.readline().removeprefix("\ufeff").rstrip("\r\n")
    elif sys.stdin.isatty():
        password = getpass()
    else:
        raise Problem("Pipe the password in, and add --password-stdin.")
    if not password:
        raise Problem("The password is empty.")
    return password
