"""Apple Mail's files: a line with the length, the message, and a property list."""

import re

from classifier.formats.entries import Entry, Unreadable

EMLX_START = re.compile(rb"(\d{1,10}) *\r?\n(?=[!-9;-~]+:|From )")

_FLAGS = re.compile(rb"<key>flags</key>\s*<integer>(\d{1,20})<")
_DELETED_BIT = 2


def read_emlx(data: bytes) -> Entry:
    length, _, rest = data.partition(b"\n")
    # The length is wrong in a file that has been edited, or whose line ends were converted.
    end = rest.rfind(b"<?xml") if rest.rstrip().endswith(b"</plist>") else -1
    end = end if end >= 0 else int(length)
    if (flags := _FLAGS.search(rest, end)) and int(flags[1]) & _DELETED_BIT:
        raise Unreadable("deleted in the mail program")
    return Entry(rest[:end])
