"""`spamweb inspect`."""

import json
from argparse import Namespace
from typing import Any

from classifier.files import Found, Skipped, messages_in
from classifier.parsing import parse
from spamweb.cli.terminal import printable


def inspect(arguments: Namespace) -> None:
    for item in messages_in(arguments.paths):
        fields = _fields(item)
        if arguments.json:
            print(json.dumps(fields))
            continue
        text = fields.pop("text", "")
        lines = [*(f"{name}: {value}" for name, value in fields.items()), "", *text.expandtabs().splitlines(), ""]
        print("\n".join(map(printable, lines)))


def _fields(item: Found | Skipped) -> dict[str, Any]:
    if isinstance(item, Skipped):
        return {"path": str(item.path), "error": item.reason}
    mail = parse(item.raw)
    return {
        "path": str(item.path),
        "index": item.index,
        "from": mail.header("from"),
        "subject": mail.subject,
        "text": mail.text,
    }
