"""Finds near-duplicates by MinHash over pairs of words."""

import re
from collections.abc import Sequence
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from classifier.wording import Wording

HASHES = 64
NEAR = 0.6  # the share of word pairs that near-duplicates have in common
_MIN_WORDS = 8  # "Thanks, Ann" resembles too much

_WORD = re.compile(r"[^\W\d_]+")
_MULTIPLIERS = np.array([crc32(bytes([number]) * 4) | 1 for number in range(HASHES)], np.uint32)[:, None]


def sketch(wording: Wording) -> bytes:
    """Empty for a message that is too short to compare."""
    words = _WORD.findall(f"{wording.subject} {wording.body[:3000]}".lower())
    if len(words) < _MIN_WORDS:
        return b""
    hashes = np.fromiter(map(crc32, map(str.encode, words)), np.uint32)
    pairs = hashes[:-1] * np.uint32(0x9E3779B1) + hashes[1:]
    return bytes((pairs * _MULTIPLIERS).min(1).astype("<u2"))


class Sketches:
    def __init__(self, sketches: Sequence[bytes]) -> None:
        self._table = np.frombuffer(b"".join(sketches), "<u2").reshape(-1, HASHES)

    def near(self, other: bytes) -> NDArray[np.intp]:
        """The positions of those that resemble it."""
        if not other:
            return np.zeros(0, np.intp)
        return np.flatnonzero((self._table == np.frombuffer(other, "<u2")).mean(1) >= NEAR)
