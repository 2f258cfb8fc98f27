"""The trained network, in NumPy: a sigmoid hidden layer over a vocabulary, beside direct n-gram connections."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from classifier import phrasing
from classifier.features import AUTHOR, EDGES, GAINS, LEAD, SECTIONS, VIEWS, Features, Ids

EMPHASIS_STEPS = 64  # emphasis is stored in a byte, in steps of 1/64
UNKNOWN_EMPHASIS = 64  # unknown features dilute the known ones, so unfamiliar mail scores nearer the middle

_TEXT_VIEWS, _CONTENT_VIEWS = VIEWS.index(LEAD) + 1, VIEWS.index(AUTHOR)
_FIRST_CELLS = np.arange(len(VIEWS)) * SECTIONS


class Reading(NamedTuple):
    margin: float  # above zero leans to spam
    dilution: float  # how much spammier the text's opening is than the whole
    novelty: float  # the share of the content's features that training gave no weight


@dataclass(frozen=True)
class Mlp:
    """Most features never occur in one person's mail, so only the known ones have a row. Row 0 is for all others."""

    known: NDArray[np.uint64]  # (features / 64,) a bit for each
    emphasis: NDArray[np.uint8]  # (rows,) how strongly each feature is fed in
    direct: NDArray[np.float16]  # (rows,)
    phrases: phrasing.Table
    vocabulary: Ids  # (words,) the word features that feed the hidden layer
    hidden: NDArray[np.float32]  # (words, units)
    hidden_bias: NDArray[np.float32]  # (units,)
    output: NDArray[np.float32]  # (units,)
    bias: NDArray[np.float32]  # (1,)

    def read(self, features: Features) -> Reading:
        rows = self._rows(features.ids)
        edges = features.ids.searchsorted(EDGES)
        cells = _FIRST_CELLS.repeat(edges[1:] - edges[:-1]) + features.sections
        values, weights = self.emphasis.take(rows).astype(np.float64), self.direct.take(rows).astype(np.float64)
        squares, sums = (
            np.bincount(cells, values * other, len(VIEWS) * SECTIONS).reshape(-1, SECTIONS).cumsum(1)
            for other in (values, weights)
        )
        pulls = GAINS[:, None] * sums / np.sqrt(np.maximum(squares, 1))  # (views, sections) were the text to end there
        phrased = phrasing.margins(self.phrases, features.text, features.ends)
        text, content = pulls[:_TEXT_VIEWS].sum(0) + phrased, weights[: edges[_CONTENT_VIEWS]]

        present = features.ids.take(features.ids.searchsorted(self.vocabulary), mode="clip") == self.vocabulary
        units = 0.5 + 0.5 * np.tanh(0.5 * (present @ self.hidden + self.hidden_bias))  # the sigmoid
        return Reading(
            margin=float(pulls[:, -1].sum() + phrased[-1] + units @ self.output + self.bias[0]),
            dilution=float(text.max() - text[-1]),
            novelty=1 - np.count_nonzero(content) / max(len(content), 1),
        )

    def pulls(self, ids: Ids) -> NDArray[np.float32]:
        """What each feature adds to the margin through its direct connection."""
        rows = self._rows(ids)
        return inputs([ids], self.emphasis.take(rows)) * self.direct.take(rows)

    def _rows(self, ids: Ids) -> NDArray[np.intp]:
        """A known feature's row is the number of known features up to it."""
        words = (ids >> 6).astype(np.intp)
        up_to = self.known.take(words) << (~ids & 63).astype(np.uint64)
        rows: NDArray[np.intp] = (self._rows_before.take(words) + np.bitwise_count(up_to)) * (up_to.view(np.int64) < 0)
        return rows

    @cached_property
    def _rows_before(self) -> NDArray[np.intp]:
        counts = np.bitwise_count(self.known).astype(np.intp)
        return np.asarray(counts.cumsum() - counts)


def inputs(messages: Sequence[Ids], emphasis: NDArray[np.uint8]) -> NDArray[np.float32]:
    """The input value of each feature of each message. Views are scaled apart, so none drowns the rest."""
    sizes: NDArray[np.intp] = np.diff(np.array([ids.searchsorted(EDGES) for ids in messages]))  # (messages, views)
    gains, sizes = GAINS.take(sizes.nonzero()[1]), sizes[sizes > 0]
    values = emphasis.astype(np.float32)
    squares = np.add.reduceat(values * values, sizes.cumsum() - sizes)
    values *= (gains / np.sqrt(np.maximum(squares, 1))).repeat(sizes)
    return values
