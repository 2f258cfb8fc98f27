"""What each command gets back, in the form that the client's version expects."""

import re
import unicodedata

from spamweb.spamd import protocol, tagging
from spamweb.spamd.protocol import Request
from spamweb.spamd.rating import JUNK_POINTS, Rating


def reply(request: Request, raw: bytes, rating: Rating) -> bytes:
    spam = f"Spam: {rating.is_spam} ; {rating.points:.1f} / {JUNK_POINTS}"
    if request.command == "CHECK":
        return protocol.reply(spam)
    body = _body(request, raw, rating)
    length = f"Content-length: {len(body)}"
    if request.version >= (1, 3):
        return protocol.reply(length, spam, body=body)
    if request.command not in ("PROCESS", "HEADERS"):
        return protocol.reply(spam, body=body)  # Exim cannot read past a length
    return protocol.reply(length, body=body) if request.version >= (1, 2) else b"SPAMD/1.0 0 EX_OK\r\n" + body


def _body(request: Request, raw: bytes, rating: Rating) -> bytes:
    match request.command:
        case "PROCESS":
            return b"".join(tagging.tagged(raw, rating))
        case "HEADERS":
            return tagging.tagged(raw, rating)[0]
        case "SYMBOLS":
            return rating.tests.encode() + (b"\r\n" if request.version < (1, 3) else b"")
        case "REPORT_IFSPAM" if not rating.is_spam:
            return b""
        case _:
            lines = [f"spamweb: {rating.outcome} ({rating.points:.1f} points, {JUNK_POINTS} required)", *rating.reasons]
            return "".join(_plain(line) + "\n" for line in lines).encode()


def _plain(line: str) -> str:
    """Reasons quote the mail, and Exim copies a report into headers and SMTP replies."""
    unaccented = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", line))
    return re.sub("[^ -~]", "?", re.sub("[“”]", '"', unaccented))
