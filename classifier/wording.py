"""The words of a message, cleaned once for everything that reads them."""

from typing import NamedTuple

from classifier.disguises import unmask, untagged
from classifier.parsing import Mail

MAX_BODY_CHARS = 8_000


class Wording(NamedTuple):
    subject: str
    body: str


def wording(mail: Mail) -> Wording:
    return Wording(untagged(unmask(mail.subject)), unmask(mail.text[: 2 * MAX_BODY_CHARS])[:MAX_BODY_CHARS])
