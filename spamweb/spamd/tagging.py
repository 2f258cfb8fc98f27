"""Puts our X-Spam headers on a message, in place of any that it came with. Every other byte stays as it is."""

import re
from importlib.metadata import version

from spamweb.spamd.rating import JUNK_POINTS, Rating

VERSION = version("spamweb")

_ENVELOPE = re.compile(rb"From [^\s:][^\n]*\n")  # of an mbox
_END_OF_HEADER = re.compile(rb"\n\r?\n")
_FORGED = re.compile(rb"^X-Spam(?:-[^\s:]*+)?[ \t]*+:[^\n]*+(?:\n[ \t][^\n]*+)*+\n?", re.I | re.M)


def without_envelope(raw: bytes) -> bytes:
    return raw[envelope.end() :] if (envelope := _ENVELOPE.match(raw)) else raw


def tagged(raw: bytes, rating: Rating) -> tuple[bytes, bytes]:
    """The new header, through its blank line, and the body."""
    message = without_envelope(raw)
    envelope = raw[: len(raw) - len(message)]
    blank = re.match(rb"\r?\n", message) or _END_OF_HEADER.search(message)
    header, body = (message[: blank.end()], message[blank.end() :]) if blank else (message, b"")
    newline = "\r\n" if header[: header.find(b"\n") + 1].endswith(b"\r\n") else "\n"
    ours = "".join(line + newline for line in _lines(rating)).encode()
    return envelope + ours + _FORGED.sub(b"", header), body


def _lines(rating: Rating) -> list[str]:
    return [
        f"X-Spam-Verdict: {rating.outcome}",
        *(["X-Spam-Flag: YES"] if rating.is_spam else []),
        f"X-Spam-Score: {rating.points:.1f}",
        f"X-Spam-Level: {'*' * int(rating.points)}",
        f"X-Spam-Status: {'Yes' if rating.is_spam else 'No'}, score={rating.points:.1f} required={JUNK_POINTS} "
        f"tests={rating.tests} autolearn=no version={VERSION}",
        # Last, because a message that starts with a space continues whichever header is.
        f"X-Spam-Checker-Version: spamweb {VERSION}",
    ]
