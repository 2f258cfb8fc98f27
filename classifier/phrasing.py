"""How much better the user's spam predicts each byte of a text than their good mail does.

The other paths learn only from hard examples. This one remembers all of the mail, even a phrase that came once.
"""

import numpy as np
from numpy.typing import NDArray

ORDER = 6  # bytes in a run: the one that is predicted, after its context
SHORTEST = 2  # bytes of a run's end that have a weight
WEIGHT_STEPS = 12  # a weight is stored in a byte, in steps of 1/12

Runs = NDArray[np.uint64]  # the last byte is the highest, so runs that end alike sort together
Table = NDArray[np.int16]  # a hash table of runs' ends: a weight in the high byte, over a check of whose it is

_ABSTENTIONS = 50  # runs, so that a few words do not decide
_GAIN = 1.6
_TWO = np.uint64(2)
_FLOOR = 0.35  # of the margin: anyone can copy good mail, as a mailing list's footer does
_CEILING = 1.5  # or the twins of one campaign would lift the thresholds above other spam
_LENGTHS = np.arange(SHORTEST, ORDER + 1, dtype=np.uint64)[:, None]
_SPREADS = np.uint64(0x9E3779B97F4A7C15) * (2 * np.arange(ORDER + 1, dtype=np.uint64) + 1)  # for each length


def margins(table: Table, text: bytes, ends: NDArray[np.intp]) -> NDArray[np.float64]:
    """The mean log odds of spam for a byte, up to each of three ends and in all. What the text repeats counts once."""
    keys = _runs(text) << _TWO  # with its section in the last bits, so that the first of equal runs has the earliest
    for end in ends:
        keys[end + 1 :] += 1
    keys.sort()
    keys = keys[is_first(keys >> _TWO)]
    sections = (keys & 3).astype(np.intp)
    steps, runs = (np.bincount(sections, each, 4).cumsum() for each in (_steps(table, keys >> _TWO), None))
    means = steps * _GAIN / WEIGHT_STEPS / (runs + _ABSTENTIONS)
    bounds = np.where(means > 0, _CEILING, _FLOOR)
    return np.asarray(bounds * np.tanh(means / bounds))


def pulls(table: Table, text: bytes) -> NDArray[np.float64]:
    """What each byte adds to the margin, before the bounds. Copies of a run share its pull."""
    some, which, copies = np.unique(_runs(text), return_inverse=True, return_counts=True)
    return np.asarray(_steps(table, some) * _GAIN / WEIGHT_STEPS / (len(some) + _ABSTENTIONS) / copies).take(which[1:])


def distinct_runs(text: bytes) -> Runs:
    every = np.sort(_runs(text))
    return every[is_first(every)]


def is_first(ascending: NDArray[np.integer]) -> NDArray[np.bool_]:
    first = np.ones(len(ascending), bool)
    np.not_equal(ascending[1:], ascending[:-1], out=first[1:])
    return first


def hashed(ends: Runs, length: int | NDArray[np.uint64], table: Table) -> NDArray[np.int64]:
    """Each one's place in the table, over a byte that checks it."""
    hashes: Runs = ends * _SPREADS[length]
    hashes >>= 57 - len(table).bit_length()
    return hashes.view(np.int64)


def _runs(text: bytes) -> Runs:
    """The one that ends at each byte, after one that is all padding."""
    eights: Runs = np.ndarray(len(text) + 1, "<u8", b"\n" * 8 + text, strides=(1,))
    return eights >> np.uint64(64 - 8 * ORDER)


def _steps(table: Table, some: Runs) -> NDArray[np.int16]:
    """For each run, the sum of the weights of its ends."""
    hashes = hashed(some >> 8 * (ORDER - _LENGTHS), _LENGTHS, table)
    cells = table.take(hashes >> 8)
    return np.asarray(((cells >> 8) * (cells.astype(np.uint8) == hashes.astype(np.uint8))).sum(0, np.int16))
