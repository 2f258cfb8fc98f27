"""Tells a file's format from its first bytes, and hands it to its reader."""

import re
import tarfile
import zipfile
import zlib
from collections.abc import Iterator
from dataclasses import replace
from io import BufferedReader

from classifier.formats import layout
from classifier.formats.archives import Allowance, Unpacker, unpacker
from classifier.formats.emlx import EMLX_START, read_emlx
from classifier.formats.entries import Entry, Place, Unreadable
from classifier.formats.mbox import read_mbox
from classifier.formats.streams import as_utf8, whole
from classifier.formats.tables import find_layout, read_table
from classifier.limits import MAX_ARCHIVE_DEPTH, OverLimit
from classifier.parsing import normalise

Findings = Iterator[tuple[Place, Entry | Unreadable]]

_DAMAGE = (EOFError, OSError, ValueError, NotImplementedError, zlib.error, zipfile.BadZipFile, tarfile.TarError)
_FIELD = re.compile(rb"[!-9;-~]+:|From ")
_MAIL_FIELD = re.compile(
    rb"^(from|to|subject|date|received|message-id|content-type|return-path|mime-version) ?:", re.I | re.M
)
_OTHER_FORMATS = {
    (b"!BDN",): "an Outlook .pst or .ost file: convert it to mbox first, for example with readpst",
    (
        b"7z\xbc\xaf",
        b"Rar!",
        b"BZh9",
        b"\xfd7zXZ",
        b"\x28\xb5\x2f\xfd",
    ): "an archive, but not zip, tar or gzip: unpack it first",
}
_WORKBOOK = "a workbook: save it as CSV"


def read(place: Place, stream: BufferedReader, allowance: Allowance, depth: int = 0, record: bytes = b"") -> Findings:
    """Passing an archive's limits raises OverLimit, which ends the outermost file. Any other fault is a finding."""
    try:
        if record:  # whatever it looks like: a delivered message can hold any bytes
            yield place, Entry(whole(stream), record=record)
        elif place.suffix in (".xlsx", ".xls", ".ods"):
            raise Unreadable(_WORKBOOK)
        elif unpack := unpacker(stream.peek()):
            yield from _members(unpack, place, stream, allowance, depth)
        elif layout.is_deleted(place):
            raise Unreadable("deleted in the mail program")
        else:
            yield from _messages(place, stream)
    except Unreadable as fault:
        yield place, fault
    except _DAMAGE as error:
        yield place, Unreadable(f"damaged or cut short ({error})")


def _members(unpack: Unpacker, place: Place, stream: BufferedReader, allowance: Allowance, depth: int) -> Findings:
    if depth == MAX_ARCHIVE_DEPTH:
        raise OverLimit(f"it has archives within archives, more than {MAX_ARCHIVE_DEPTH} deep")
    for inner, content, record in unpack(place, stream, allowance):
        if isinstance(content, Unreadable):
            yield inner, content
        elif not (inner.member and layout.is_bookkeeping(inner)):
            yield from read(inner, content, allowance, depth + 1, record)


def _messages(place: Place, stream: BufferedReader) -> Findings:
    if stream.peek().startswith(b"\xd0\xcf\x11\xe0"):
        from classifier.formats.outlook import read_msg  # slow to load, and seldom needed

        yield place, read_msg(whole(stream))
        return
    stream = as_utf8(stream)
    head = normalise(stream.peek()).lstrip()
    is_table, is_mail = place.suffix in (".csv", ".tsv"), _is_mail(head)
    # A file of many messages is a folder, and its name may tell what they are. A subject or a number does not.
    folder = place if place.name[:5].isdigit() else replace(place, folders=(*place.folders, place.name))
    if EMLX_START.match(head):
        yield place, read_emlx(normalise(whole(stream)).lstrip())
    elif head.startswith(b"From ") and is_mail and not is_table and not layout.is_one_message(place):
        yield from ((folder, entry) for entry in read_mbox(stream))
    elif (is_table or not (is_mail and _FIELD.match(head))) and (columns := find_layout(head)):
        yield from ((folder, entry) for entry in read_table(stream, columns))
    elif is_mail and not is_table:
        yield place, Entry(whole(stream).lstrip())
    else:
        raise Unreadable(_why_not(head, is_table))


def _is_mail(head: bytes) -> bool:
    header, blank_line, _ = head.partition(b"\n\n")
    return bool(_MAIL_FIELD.search(header) or (_FIELD.match(head) and not blank_line and len(head) > 30_000))


def _why_not(head: bytes, is_table: bool) -> str:
    if not head:
        return "the file is empty"
    if is_table:
        return "no row names the columns: the table needs subject, body and label above its first message"
    named = (reason for marks, reason in _OTHER_FORMATS.items() if head.startswith(marks))
    return next(named, "not a mail message: it has no mail headers")
