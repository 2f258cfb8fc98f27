"""Many rules at once: lists as people paste and save them, and the table that we export."""

import codecs
import csv
import re
from collections.abc import Iterable, Iterator
from io import StringIO

from classifier.rules import Action, Kind, Rule

_COLUMNS = ["action", "kind", "pattern"]
_LISTED_ERRORS = 5

# A spreadsheet runs a cell that starts with one of these, unless an apostrophe comes first.
_FORMULA = re.compile(r"'*[=+\-@\t]")
_BULLET = re.compile(r"^(?:[-*•]|\d+[.)]|(?:to|cc|bcc|from):)\s+", re.IGNORECASE)
_COMMENT = re.compile(r"(?:^|\s)#.*")
_DISPLAY_NAME = re.compile(r'(?<![^\s,;>])(?:"[^"]{0,200}"\s?|[^,;<>@\t]{0,200})(?=<)|\([^()@]{0,200}\)')
_SENDER_COLUMN = re.compile(r"(?:e-?mail|mail|sender|domain)s?(?: \d)?(?: address(?:es)?| - value)?|address(?:es)?")


def decode(data: bytes) -> str:
    """As Notepad, Excel and everything else save text."""
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return data.decode("utf-16", "replace")
    if b"\0" in data:
        raise ValueError("That is not a text file. Save the list as plain text or CSV.")
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError:
        return data.decode("cp1252", "replace")


def read(text: str, action: str, kind: str | None = None) -> list[Rule]:
    """Every rule, or a ValueError that names the lines at fault. An exported table brings its own actions and kinds."""
    rules, errors = [], []
    for line, fields in _entries(text.lstrip("\ufeff"), action, kind):
        try:
            rules.append(_rule(*fields))
        except ValueError as error:
            errors.append((line, fields[2], error))
    if errors and len(errors) + len(rules) == 1:
        raise errors[0][2]
    if errors:
        named = " ".join(f"Line {line}, “{typed[:60]}”: {error}" for line, typed, error in errors[:_LISTED_ERRORS])
        raise ValueError(named + (f" And {more} more." if (more := len(errors[_LISTED_ERRORS:])) else ""))
    if not rules:
        raise ValueError("Enter at least one thing to match.")
    return list({(rule.kind, rule.pattern): rule for rule in rules}.values())


def write(rules: Iterable[Rule]) -> str:
    table = StringIO()
    rows = ([rule.action, rule.kind, "'" * bool(_FORMULA.match(rule.pattern)) + rule.pattern] for rule in rules)
    csv.writer(table).writerows([_COLUMNS, *rows])
    return "\ufeff" + table.getvalue()  # or Excel misreads the accents


def is_export(text: str) -> bool:
    return _heading(text.lstrip("\ufeff"))[0][:3] == _COLUMNS


def _rule(action: str, kind: str | None, typed: str) -> Rule:
    if action not in list(Action) or kind not in (None, *Kind):
        raise ValueError(f"The action is one of {', '.join(Action)}, and the kind one of {', '.join(Kind)}.")
    return Rule.typed(action, kind, typed)


def _entries(text: str, action: str, kind: str | None) -> Iterator[tuple[int, tuple[str, str | None, str]]]:
    heading, delimiter = _heading(text)
    of_senders = kind in (None, Kind.ADDRESS, Kind.DOMAIN)
    columns = [at for at, name in enumerate(heading) if of_senders and _SENDER_COLUMN.fullmatch(name)]
    if len(columns) > 1:  # in an address book, "Address" is the street
        columns = [at for at in columns if heading[at] != "address"]
    if heading[:3] == _COLUMNS:
        for line, (own_action, own_kind, typed, *_) in _rows(text, delimiter, 3):
            typed = typed[1:] if typed.startswith("'") and _FORMULA.match(typed) else typed
            yield line, (own_action.strip().lower(), own_kind.strip().lower() or None, typed)
    elif columns:
        for line, row in _rows(text, delimiter, len(heading)):
            yield from ((line, (action, kind, typed)) for at in columns for typed in _senders(row[at]))
    else:
        for line, content in enumerate(text.splitlines(), 1):
            found = _senders(content) if of_senders else [content] * bool(content.strip())
            yield from ((line, (action, kind, typed)) for typed in found)


def _heading(text: str) -> tuple[list[str], str]:
    first = next(filter(str.strip, text.splitlines()), "")
    delimiter = max(",;\t", key=first.count)
    return [name.strip(' "').lower() for name in first.split(delimiter)], delimiter


def _rows(text: str, delimiter: str, width: int) -> list[tuple[int, list[str]]]:
    """Those below the heading, filled up to the width."""
    reader = csv.reader(StringIO(text, newline=None), delimiter=delimiter, skipinitialspace=True)
    try:
        return [(reader.line_num, row + [""] * width) for row in reader if "".join(row).strip()][1:]
    except csv.Error as error:
        raise ValueError(f"Line {reader.line_num} is not valid CSV.") from error


def _senders(line: str) -> list[str]:
    """The addresses and domains in a line. Beside an address, other words are taken for its owner's name."""
    line = _BULLET.sub("", _COMMENT.sub("", line).strip())
    line = re.sub("[<>]", " ", _DISPLAY_NAME.sub(" ", line))
    words = [word.strip("\"'[]") for word in re.split(r"[,;|\s]+", re.sub(r"\s+@\s+", "@", line))]
    if any("@" in word for word in words):
        return [word for word in words if "@" in word or re.search(r"\w\.\w\w", word)]
    cells = [cell.strip("\"'[] ") for cell in re.split(r"[,;|\t]", line)]
    return list(filter(None, words if all("." in word for word in words if word) else cells))
