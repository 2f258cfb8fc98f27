"""Keeps mail and secrets out of the log."""

import logging
import re
import traceback
from typing import Any

# The parts of a path that are keys: to the first admin, a password reset, an address or a digest's buttons.
_KEY_IN_PATH = re.compile(r"(/(?:setup|key|address|digest|invitation|invite|join)/)\S+")
_PASSWORD_IN_URL = re.compile(r"(://[^\s/:@]*:)[^\s/]*@")
# The text of other errors may quote what was being read or stored, which is mail.
_OUTAGES = ("OperationalError", "InterfaceError", "ConnectionError", "TimeoutError")  # of the database or Redis
_SAFE_ERRORS = (*_OUTAGES, "Problem", "ImportError", "ModuleNotFoundError")


class Discreet(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        if record.name.startswith("celery.app.trace"):  # its own text has the error's
            record.msg, record.args = "A task failed", ()
        if record.name.startswith("django.security"):  # any scanner causes these
            record.exc_info = None
        record.exc_text = None
        return _PASSWORD_IN_URL.sub(r"\1***@", _KEY_IN_PATH.sub(r"\1***", super().format(record)))

    def formatException(self, exc_info: Any) -> str:
        """Where it happened, and the kind of error."""
        chain: list[BaseException] = []
        error = exc_info[1]
        if type(error).__name__ in _OUTAGES:  # where is of no interest
            return f"{type(error).__name__}: {error}"
        while error is not None and error not in chain:
            chain.append(error)
            error = error.__cause__ or error.__context__
        return "\nwhich led to:\n".join(map(_described, reversed(chain)))


def _described(error: BaseException) -> str:
    kind = type(error).__name__
    words = error.strerror if isinstance(error, OSError) else str(error) if kind in _SAFE_ERRORS else ""
    frames = "".join(traceback.format_tb(error.__traceback__))
    return f"Traceback (most recent call last):\n{frames}{kind}" + (f": {words}" if words else "")
