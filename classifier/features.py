"""A message as a set of hashed features, in several views that are weighed separately."""

import re
from collections.abc import Iterable
from typing import NamedTuple
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from classifier.parsing import Mail

Features = NDArray[np.int32]  # ascending, without repeats


class View(NamedTuple):
    start: int
    bits: int
    gain: float  # the length of this view's vector


WORDS = View(0, 17, 1.0)
TEXT = View(2**17, 18, 1.0)
HEADERS = View(3 * 2**17, 17, 1.4)
MARKUP = View(4 * 2**17, 16, 0.5)
SUBJECT = View(9 * 2**16, 15, 0.5)
VIEWS = (WORDS, TEXT, HEADERS, MARKUP, SUBJECT)
SIZE = SUBJECT.start + 2**SUBJECT.bits
VIEW_OF = np.repeat(np.arange(len(VIEWS), dtype=np.uint8), [2**view.bits for view in VIEWS])
GAINS = np.array([view.gain for view in VIEWS], np.float32)

# Only these are read: others may carry another filter's verdict, a mail app's status or the date.
_HEADERS = frozenset(
    {
        *("from", "sender", "reply-to", "return-path", "errors-to", "to", "cc", "organization"),
        *("received", "message-id", "in-reply-to", "references", "list-id", "list-unsubscribe"),
        *("x-mailer", "user-agent", "x-mimeole", "x-priority", "x-msmail-priority", "importance"),
        *("mime-version", "content-type", "content-transfer-encoding"),
    }
)
_WORD = re.compile(r"[^\W\d_]{2,20}|[$€£%!]")
_SAME_DIGIT = bytes.maketrans(b"123456789", b"000000000")  # digits mostly tell the date


def extract(mail: Mail) -> Features:
    text = readable(mail)
    features = np.concatenate(
        [
            word_features(set(words(text))),
            _grams(text[:3000], TEXT),
            _grams(_header_lines(mail)[:3000], HEADERS),
            _grams(" ".join(mail.links)[:1000] + mail.markup[:2000], MARKUP),
            _grams(f" {mail.subject[:200]} ", SUBJECT),
        ]
    )
    features.sort()
    return features[np.diff(features, prepend=-1) > 0]


def readable(mail: Mail) -> str:
    return " ".join(f"{mail.subject} {mail.text[:16_000]}".split())[:8000]


def words(text: str) -> list[str]:
    return _WORD.findall(text.lower())


def word_features(words: Iterable[str]) -> Features:
    hashes = np.fromiter(map(crc32, map(str.encode, words)), np.uint32)
    return (hashes >> (32 - WORDS.bits)).astype(np.int32) + WORDS.start


def _grams(text: str, view: View) -> Features:
    """Every run of four bytes, hashed into the view's range."""
    data = text.encode().translate(_SAME_DIGIT)
    runs: NDArray[np.uint32] = np.ndarray(max(len(data) - 3, 0), "<u4", data, strides=(1,))
    return ((runs * np.uint32(0x9E3779B1)) >> (32 - view.bits)).astype(np.int32) + view.start


def _header_lines(mail: Mail) -> str:
    lines = [
        value.rpartition(";")[0][:200] if name == "received" else f"{name}:{value[:200]}"
        for name, value in mail.headers
        if name in _HEADERS
    ]
    return "\n".join([*lines, *mail.parts[:10]])
