"""Tables with a message in each row, as data sets publish them and spreadsheets save them."""

import csv
import re
from collections.abc import Iterator
from functools import partial
from io import BufferedReader, StringIO, TextIOWrapper
from itertools import islice
from typing import NamedTuple

from classifier.decoding import decode, likely_charset
from classifier.formats.entries import Entry, Unreadable
from classifier.formats.names import Kind
from classifier.formats.streams import chunks_of, stream_of
from classifier.limits import MAX_MESSAGE_BYTES, TOO_LARGE
from classifier.slimming import compose

# The likelier name comes first: a table may have both "body" and an "email" that is the sender's address.
_SUBJECTS = ("subject", "emailsubject", "subjectline", "title")
_BODIES = ("body", "emailbody", "messagebody", "text", "emailtext", "message", "content", "email", "mail")
_LABELS = ("spam", "isspam", "spamham", "hamspam", "label", "class", "category", "emailtype", "type", "target")
_VALUES = dict.fromkeys(("spam", "junk", "1", "true", "yes", "wahr", "vrai", "verdadero"), Kind.SPAM)
_VALUES |= dict.fromkeys(("ham", "good", "not spam", "0", "false", "no", "falsch", "faux", "falso"), Kind.HAM)
_DELIMITERS = ",;\t|"
_MOST_EMPTY_ROWS = 2_000_000  # a spreadsheet can save a million
_MOST_TITLE_ROWS = 30
_ZEROS = re.compile(r"(?<=^[01])([.,]0+)?(e\+?0+)?$")  # as a spreadsheet may format a number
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
        for delimiter in _DELIMITERS:
            cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])
            names = [re.sub("[^a-z]", "", cell.lower()) for cell in cells]
            subject, body, label = (_column(names, wanted) for wanted in (_SUBJECTS, _BODIES, _LABELS))
            if body is not None and (subject, label) != (None, None):
                return Layout(delimiter, number, len(names), subject, body, label)
    return None


def _column(names: list[str], wanted: tuple[str, ...]) -> int | None:
    return next((names.index(name) for name in wanted if name in names), None)


def read_table(stream: BufferedReader, layout: Layout) -> Iterator[Entry | Unreadable]:
    lines = _Lines(stream, layout.rows_above)
    try:
        for cells in csv.reader(lines, delimiter=layout.delimiter, skipinitialspace=True, strict=True):
            if any(map(str.strip, cells)):
                yield _entry(cells, layout, f"line {lines.row_start}")
            lines.row_start = 0
    except csv.Error as error:  # from here on, there is no telling where a row starts
        fault = f"line {lines.row_start} and all below it: a quotation mark is out of place ({error})"
        raise Unreadable(fault) from error


class _Lines:
    """A table's lines, for as long as the row that they belong to stays within the limits."""

    def __init__(self, stream: BufferedReader, skip: int) -> None:
        self._charset, self._skip = likely_charset(stream.peek()), skip
        self._text = TextIOWrapper(stream_of(chunks_of(stream)), "latin-1")  # only to find the line ends
        self.row_start = 0  # the number of the row's first line; 0 between rows

    def __iter__(self) -> Iterator[str]:
        size = separators = empty_rows = 0
        for number, line in enumerate(iter(partial(self._text.readline, MAX_MESSAGE_BYTES + 1), ""), 1):
            if not self.row_start:
                if number <= self._skip or not line.strip(_DELIMITERS + " \n"):
                    if (empty_rows := empty_rows + 1) > _MOST_EMPTY_ROWS:
                        raise Unreadable(f"reading stopped after {_MOST_EMPTY_ROWS:,} empty rows")
                    continue
                self.row_start, size, separators = number, 0, 0
            size += len(line)
            separators += sum(map(line.count, _DELIMITERS + "\n"))
            if size > MAX_MESSAGE_BYTES or separators > 10**6:
                raise Unreadable(f"reading stopped at a row {TOO_LARGE}, or with a million lines or separators")
            yield decode(line.encode("latin-1"), self._charset)


def _entry(cells: list[str], layout: Layout, where: str) -> Entry | Unreadable:
    if len(cells) <= max(layout.body, layout.subject or 0, layout.label or 0) or any(
        map(str.strip, cells[layout.width :])
    ):
        return Unreadable(f"{where} has {len(cells)} cells, where the header has {layout.width}")
    subject, body = "" if layout.subject is None else cells[layout.subject], cells[layout.body].strip()
    if not (subject.strip() or body):
        return Unreadable(f"{where} has neither subject nor text")
    label = "" if layout.label is None else cells[layout.label].strip()
    kind = _VALUES.get(_ZEROS.sub("", label.lower()))
    if layout.label is not None and not kind:
        return Unreadable(f"{where} has the label {label[:40]!r}: write spam or ham, or 1 or 0")
    return Entry(b"Content-Type: text/html\n" * bool(_HTML.search(body)) + compose(subject, body), kind)
