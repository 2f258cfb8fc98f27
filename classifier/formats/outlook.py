"""Outlook's .msg files, which hold a message's properties rather than the message."""

import re
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from email.utils import format_datetime, quote
from hashlib import sha256

from classifier.decoding import decode
from classifier.formats.entries import Entry, Unreadable
from classifier.formats.outlook_properties import CHARSETS, BoundedFile, Properties, each
from classifier.headers import read_fields
from classifier.parsing import normalise

_CLASS, _SUBJECT, _HEADERS, _MESSAGE_ID, _SENT_AT, _DELIVERED_AT = 0x001A, 0x0037, 0x007D, 0x1035, 0x0039, 0x0E06
_TEXT, _RTF, _HTML, _HTML_CODEPAGE = 0x1000, 0x1009, 0x1013, 0x3FDE
_SENDER_NAME, _SENDER_ADDRESSES = 0x0C1A, (0x5D01, 0x0C1F, 0x5D02, 0x0065)
_RECIPIENT_NAME, _RECIPIENT_ADDRESSES, _RECIPIENT_TYPE = 0x3001, (0x39FE, 0x3003), 0x0C15
_FILE_NAME, _FILE_TYPE = 0x3707, 0x370E


def read_msg(data: bytes) -> Entry:
    try:
        with BoundedFile(data) as file:
            return Entry(_as_mime(file))
    except Unreadable:
        raise
    except Exception as error:  # olefile meets damage with errors of every kind
        raise Unreadable(f"a damaged Outlook file ({error})") from error


def _as_mime(file: BoundedFile) -> bytes:
    message = Properties(file)
    if not message.text(_CLASS):
        raise Unreadable("an Office document, not an Outlook message")
    html = decode(message.binary(_HTML), CHARSETS.get(message.numbers.get(_HTML_CODEPAGE, 0), "")) or message.text(
        _HTML
    )
    text = html or message.text(_TEXT)
    if not text and message.binary(_RTF):
        raise Unreadable("its text is kept only as RTF: save the message as .eml")
    body = f"Content-Type: text/{'html' if html else 'plain'}; charset=utf-8\n\n{text}"
    if attachments := [_attachment(item) for item in each(file, "__attach", message.charset)]:
        boundary = sha256(body.encode()).hexdigest()[:32]
        parts = "".join(f"--{boundary}\n{part}\n" for part in (body, *attachments))
        body = f"Content-Type: multipart/mixed; boundary={boundary}\n\n{parts}--{boundary}--\n"
    return _header(file, message) + body.encode()


def _header(file: BoundedFile, message: Properties) -> bytes:
    """The header that the message arrived with, and what that lacks from its properties."""
    arrived = read_fields(normalise(message.text(_HEADERS).encode()).partition(b"\n\n")[0])
    recipients: dict[int, list[str]] = {}
    for item in each(file, "__recip", message.charset):
        mailbox = item.mailbox(_RECIPIENT_NAME, _RECIPIENT_ADDRESSES)
        recipients.setdefault(item.numbers.get(_RECIPIENT_TYPE, 1), []).append(mailbox)
    known = {
        "from": message.mailbox(_SENDER_NAME, _SENDER_ADDRESSES),
        **{name: ", ".join(recipients.get(number, [])) for number, name in enumerate(("to", "cc", "bcc"), 1)},
        "subject": message.line(_SUBJECT),
        "date": _date(message.numbers.get(_SENT_AT) or message.numbers.get(_DELIVERED_AT)),
        "message-id": message.line(_MESSAGE_ID),
    }
    fields = [(name, value) for name, value in arrived if not name.startswith("content-")]
    fields += [(name, f" {value}".encode()) for name, value in known.items() if value and name not in dict(arrived)]
    return b"".join(b"%s:%s\n" % (name.encode(), value) for name, value in fields)


def _attachment(item: Properties) -> str:
    """Its type and name, which are all that the filter reads of it."""
    type_ = item.line(_FILE_TYPE)
    if not re.fullmatch(r"(?!multipart|message)[\w.+-]+/[\w.+-]+", type_):
        type_ = "application/octet-stream"
    return f'Content-Type: {type_}; name="{quote(item.line(_FILE_NAME))}"\n\n'


def _date(ticks: int | None) -> str:
    with suppress(OverflowError):
        if ticks:
            return format_datetime(datetime(1601, 1, 1, tzinfo=UTC) + timedelta(microseconds=ticks // 10))
    return ""
