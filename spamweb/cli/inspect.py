"""`spamweb inspect`."""

import json
from argparse import Namespace
from typing import Any

from classifier.files import Found, Skipped, messages_in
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
    place = {"path": str(item.place.path), "index": item.index} | (
        {"member": item.place.member} if item.place.member else {}
    )
    if isinstance(item, Skipped):
        return place | {"error": item.reason}
    return place | {"from": item.mail.header("from"), "subject": item.mail.subject, "text": item.mail.text}
