"""The part of a message that is worth keeping."""

import re
from email.header import Header
from html import escape

from classifier.headers import first
from classifier.mime import Part, read_tree
from classifier.parsing import MAX_HEADER_CHARS, Mail, normalise, parse

MAX_KEPT_BYTES = 2 * 2**20
_SMALL_MESSAGE_BYTES = 32 * 2**10
_BY_SPAMASSASSIN = re.compile(rb"\s*from localhost by \S+\s+with SpamAssassin\b")


def without_attachments(raw: bytes) -> bytes:
    """The message with the bodies of its attachments cut out. The filter reads it as it reads the whole."""
    raw = normalise(raw)
    if len(raw) < _SMALL_MESSAGE_BYTES:
        return raw
    root, excess = read_tree(raw)
    kept, position = [], 0
    for part in [] if excess else root.walk():
        if not (part.is_text or part.children) and part.source is raw and part.end - part.start > 1_000:
            kept.append(raw[position : part.start])
            position = part.end
    if sum(map(len, kept)) + len(raw) - position > MAX_KEPT_BYTES:
        return _rewritten(root, parse(raw))
    return b"".join([*kept, raw[position:]])


def _rewritten(root: Part, mail: Mail) -> bytes:
    """The same headers, words and links in a single part. Cutting the message short would keep only its padding."""
    header = b"".join(
        b"%s:%s\n" % (name.encode(), value[: 4 * MAX_HEADER_CHARS].rstrip())
        for name, value in root.fields
        if name not in ("subject", "content-type", "content-transfer-encoding")
    )
    if not mail.markup:
        return header + b"Content-Type: text/plain; charset=utf-8\n" + text_only(mail)
    links = "".join(f'<a href="{escape(link[:500])}"></a>' for link in mail.links)
    page = f"<pre>{escape(mail.text, quote=False)}</pre>{links}"
    return header + b"Content-Type: text/html; charset=utf-8\n" + compose(mail.subject, page)


def text_only(mail: Mail) -> bytes:
    """The subject and text alone. The headers of sent mail would teach that mail from oneself is good."""
    return compose(mail.subject, mail.text)


def compose(subject: str, text: str) -> bytes:
    """A message that reads as just this."""
    subject = " ".join(subject.split())
    if "=?" in subject:  # or it would be decoded a second time
        subject = Header(subject, "utf-8").encode()
    return f"Subject: {subject}\n\n{text}".encode()


def unwrapped(raw: bytes) -> bytes:
    """The original inside a SpamAssassin report, to learn from. Otherwise the message itself.

    A spammer can imitate the report, but the receiving server then adds a Received header of its own, where a real
    report has only SpamAssassin's. Verdicts never use this: they may be asked for before that header is added.
    """
    if b"x-spam-type=original" not in raw:
        return raw
    root = read_tree(normalise(raw))[0]
    received = [value for name, value in root.fields if name == "received"]
    if len(received) != 1 or not _BY_SPAMASSASSIN.match(received[0]) or len(root.children) != 2:
        return raw
    original = root.children[1]
    return original.body() if b"x-spam-type=original" in first(original.fields, "content-type") else raw
