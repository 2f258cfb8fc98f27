"""Tables with a message in each row, as data sets publish them and spreadsheets save them."""

import csv
import re
from collections.abc import Iterator
from io import BufferedReader, StringIO, TextIOWrapper
from itertools import islice
from typing import NamedTuple

from classifier.decoding import decode, likely_charset
from classifier.formats.entries import Entry, Unreadable
from classifier.formats.names import Kind
from classifier.limits import MAX_MESSAGE_BYTES, TOO_LARGE
from classifier.slimming import compose

# The likelier name comes first: a table may have both "body" and an "email" that is the sender's address.
_SUBJECTS = ("subject", "emailsubject", "subjectline", "title")
_BODIES = ("body", "emailbody", "messagebody", "text", "emailtext", "message", "content", "email", "mail")
_LABELS = ("spam", "isspam", "spamham", "hamspam", "label", "class", "category", "emailtype", "type", "target")
_VALUES = dict.fromkeys(("spam", "junk", "1", "true", "yes", "wahr", "vrai", "verdadero"), Kind.SPAM)
_VALUES |= dict.fromkeys(("ham", "good", "not spam", "0", "false", "no", "falsch", "faux", "falso"), Kind.HAM)
_MOST_TITLE_ROWS = 30
_HTML = re.compile(r"<(?:html|body)\b|</(?:p|div|table|font|a)>", re.IGNORECASE)

csv.field_size_limit(MAX_MESSAGE_BYTES)


class Layout(NamedTuple):
    delimiter: str
    rows_above: int  # the header included
    width: int
    subject: int | None
    body: int
    label: int | None


def find_layout(head: bytes) -> Layout | None:
    lines = list(islice(StringIO(head.decode("latin-1"), newline=None), _MOST_TITLE_ROWS))
    for number, line in enumerate(lines, 1):
        for delimiter in ",;\t|":
            cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])
            names = [re.sub("[^a-z]", "", cell.lower()) for cell in cells]
            subject, body, label = (_column(names, wanted) for wanted in (_SUBJECTS, _BODIES, _LABELS))
            if body is not None and (subject, label) != (None, None):
                return Layout(delimiter, number, len(names), subject, body, label)
    return None


def _column(names: list[str], wanted: tuple[str, ...]) -> int | None:
    return next((names.index(name) for name in wanted if name in names), None)


def read_table(stream: BufferedReader, layout: Layout) -> Iterator[Entry | Unreadable]:
    charset = likely_charset(stream.peek())
    lines = _lines(stream, charset)
    for _ in range(layout.rows_above):
        next(lines, "")
    rows = csv.reader(lines, delimiter=layout.delimiter, skipinitialspace=True, strict=True)
    while True:
        where = f"line {layout.rows_above + rows.line_num + 1}"
        try:
            cells = next(rows)
        except StopIteration:
            return
        except csv.Error as error:  # from here on, there is no telling where a row starts
            raise Unreadable(f"{where} and all below it: a quotation mark is out of place ({error})") from error
        if any(map(str.strip, cells)):
            yield _entry(cells, layout, where)


def _lines(stream: BufferedReader, charset: str) -> Iterator[str]:
    text = TextIOWrapper(stream, "latin-1")  # only to find the line ends, whichever they are
    try:
        while line := text.readline(MAX_MESSAGE_BYTES):
            if len(line) == MAX_MESSAGE_BYTES or line.count(",") + line.count(";") + line.count("\t") > 10**6:
                raise Unreadable(f"it has a line {TOO_LARGE}, or with a million separators")
            yield decode(line.encode("latin-1"), charset)
    finally:
        if not stream.closed:
            text.detach()


def _entry(cells: list[str], layout: Layout, where: str) -> Entry | Unreadable:
    if len(cells) <= max(layout.body, layout.subject or 0, layout.label or 0) or any(
        map(str.strip, cells[layout.width :])
    ):
        return Unreadable(f"{where} has {len(cells)} cells, where the header has {layout.width}")
    subject, body = "" if layout.subject is None else cells[layout.subject], cells[layout.body].strip()
    if not (subject.strip() or body):
        return Unreadable(f"{where} has neither subject nor text")
    label = "" if layout.label is None else cells[layout.label].strip()
    kind = _VALUES.get(re.sub(r"(?<=\d)[.,]0+$", "", label.lower()))
    if label and not kind:
        return Unreadable(f"{where} has the label {label[:40]!r}: write spam or ham, or 1 or 0")
    return Entry(b"Content-Type: text/html\n" * bool(_HTML.search(body)) + compose(subject, body), kind)
