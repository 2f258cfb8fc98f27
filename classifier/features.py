"""A message as a set of hashed features, in several views that are weighed separately."""

import re
from collections.abc import Iterable
from typing import NamedTuple
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from classifier.disguises import without_accents
from classifier.parsing import Mail
from classifier.wording import Wording

Features = NDArray[np.int32]


class View(NamedTuple):
    start: int
    bits: int
    gain: float  # the length of this view's vector

    @property
    def end(self) -> int:
        return self.start + (1 << self.bits)


WORDS = View(0, 17, 0.7)  # runs of letters
TOKENS = View(WORDS.end, 17, 1.0)  # whatever stands between spaces
TEXT = View(TOKENS.end, 18, 1.0)
LEAD = View(TEXT.end, 16, 0.5)  # the first lines, which appended filler cannot dilute
SUBJECT = View(LEAD.end, 15, 0.5)
MARKUP = View(SUBJECT.end, 16, 0.5)
AUTHOR = View(MARKUP.end, 16, 1.0)  # who wrote it, and with what
ROUTE = View(AUTHOR.end, 17, 1.0)  # how it came
VIEWS = (WORDS, TOKENS, TEXT, LEAD, SUBJECT, MARKUP, AUTHOR, ROUTE)
SIZE = ROUTE.end
VIEW_OF = np.repeat(np.arange(len(VIEWS), dtype=np.uint8), [2**view.bits for view in VIEWS])
GAINS = np.array([view.gain for view in VIEWS], np.float32)
TEXT_CHARS, LEAD_CHARS = 3000, 400
OPENING_CHARS = (150, 400, 1000)

# Only these are read: others may carry another filter's verdict, a mail app's status or the date.
_HEADERS = {
    AUTHOR: {
        *("from", "reply-to", "organization", "message-id", "in-reply-to", "references"),
        *("x-mailer", "user-agent", "x-mimeole", "x-priority", "x-msmail-priority", "importance"),
        *("mime-version", "content-type", "content-transfer-encoding"),
    },
    ROUTE: {"received", "return-path", "errors-to", "sender", "list-id", "list-unsubscribe", "to", "cc"},
}
_MAX_HEADERS = 20  # in each view
_WORD = re.compile(r"[^\W\d_]{2,20}|[$€£%!]")
_SAME_DIGIT = bytes.maketrans(b"123456789", b"000000000")  # digits mostly tell the date


def extract(mail: Mail, wording: Wording) -> Features:
    """Ascending, without repeats."""
    return _distinct(
        [
            *_text_views(wording.subject, wording.body),
            grams(f" {without_accents(wording.subject[:200])} ", SUBJECT),
            grams(" ".join(mail.links[:100])[:1000] + mail.markup[:2000], MARKUP),
            grams("\n".join([*(line for _, line in header_lines(mail, AUTHOR)), *mail.parts[:10]]), AUTHOR),
            grams("\n".join(line for _, line in header_lines(mail, ROUTE)), ROUTE),
        ]
    )


def openings(wording: Wording) -> list[Features]:
    """The views of the text, as they would be if it ended early."""
    cuts = (cut for cut in OPENING_CHARS if cut < len(wording.body))
    return [_distinct(_text_views(wording.subject, wording.body[:cut])) for cut in cuts]


def word_features(text: str) -> Features:
    tokens = set(text.lower().encode().translate(_SAME_DIGIT).split())
    words = set(_WORD.findall(b" ".join(tokens).decode()))
    return np.concatenate([_hashed(map(str.encode, words), WORDS), _hashed(tokens, TOKENS)])


def grams(text: str, view: View) -> Features:
    """Every run of four bytes, in order, hashed into the view's range."""
    data = text.encode().translate(_SAME_DIGIT)
    runs: NDArray[np.uint32] = np.ndarray(max(len(data) - 3, 0), "<u4", data, strides=(1,))
    return ((runs * np.uint32(0x9E3779B1)) >> (32 - view.bits)).astype(np.int32) + view.start


def header_lines(mail: Mail, view: View) -> list[tuple[str, str]]:
    """Each header's name, and what is read of it."""
    names = _HEADERS[view]
    return [
        (name, value.rpartition(";")[0][:200] if name == "received" else f"{name}:{value[:200]}")
        for name, value in mail.headers
        if name in names
    ][:_MAX_HEADERS]


def _text_views(subject: str, body: str) -> list[Features]:
    text = without_accents(f"{subject} {body}")
    return [word_features(text), grams(text[:TEXT_CHARS], TEXT), grams(text[:LEAD_CHARS], LEAD)]


def _distinct(parts: list[Features]) -> Features:
    features = np.concatenate(parts)
    features.sort()
    first = np.ones(len(features), bool)
    np.not_equal(features[1:], features[:-1], out=first[1:])
    return features[first]


def _hashed(items: Iterable[bytes], view: View) -> Features:
    return (np.fromiter(map(crc32, items), np.uint32) >> (32 - view.bits)).astype(np.int32) + view.start
