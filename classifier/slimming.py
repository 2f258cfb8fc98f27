"""The part of a message that is worth keeping."""

from classifier.parsing import Mail, is_text, mime_tree, normalise

MAX_KEPT_BYTES = 2 * 2**20
_SMALL_MESSAGE_BYTES = 32 * 2**10


def without_attachments(raw: bytes) -> bytes:
    """The message with the bodies of its attachments cut out. The filter reads it as it reads the whole."""
    raw = normalise(raw)
    if len(raw) < _SMALL_MESSAGE_BYTES:
        return raw
    kept, position = [], 0
    for part in mime_tree(raw).walk():
        if is_text(part) or part.is_multipart() or part.get("content-transfer-encoding", "").lower() != "base64":
            continue
        body = str(vars(part)["_payload"]).encode("ascii", "surrogateescape")
        if len(body) > 1_000 and (start := raw.find(body, position)) >= 0:
            kept.append(raw[position:start])
            position = start + len(body)
    return b"".join([*kept, raw[position:]])[:MAX_KEPT_BYTES]


def text_only(mail: Mail) -> bytes:
    """The subject and text alone. The headers of sent mail would teach that mail from oneself is good."""
    return f"Subject: {mail.subject}\n\n{mail.text}".encode()
