"""The trained network, in NumPy: a sigmoid hidden layer over a vocabulary, beside direct n-gram connections."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from classifier.features import AUTHOR, GAINS, LEAD, VIEW_OF, VIEWS, Features, openings
from classifier.wording import Wording

EMPHASIS_STEPS = 64  # emphasis is stored in a byte, in steps of 1/64
UNKNOWN_EMPHASIS = 45  # unknown features dilute the known ones, so unfamiliar mail scores nearer the middle


@dataclass(frozen=True)
class Mlp:
    emphasis: NDArray[np.uint8]  # (features,) how strongly each feature is fed in
    direct: NDArray[np.float16]  # (features,)
    vocabulary: NDArray[np.int32]  # (words,) the word features that feed the hidden layer
    hidden: NDArray[np.float32]  # (words, units)
    hidden_bias: NDArray[np.float32]  # (units,)
    output: NDArray[np.float32]  # (units,)
    bias: NDArray[np.float32]  # (1,)

    def margin(self, features: Features) -> float:
        """Above zero leans to spam."""
        present = features.take(features.searchsorted(self.vocabulary), mode="clip") == self.vocabulary
        units = 0.5 + 0.5 * np.tanh(0.5 * (self.hidden[present].sum(0) + self.hidden_bias))  # the sigmoid
        return float(self.pulls(features).sum() + units @ self.output + self.bias[0])

    def pulls(self, features: Features) -> NDArray[np.float32]:
        """What each feature adds to the margin through its direct connection."""
        return inputs(features, self.emphasis) * self.direct[features]

    def dilution(self, features: Features, wording: Wording) -> float:
        """How much spammier the text's opening is than the whole."""
        whole = self.pulls(features[: features.searchsorted(LEAD.end)]).sum()
        return float(max((self.pulls(opening).sum() for opening in openings(wording)), default=whole) - whole)

    def novelty(self, features: Features) -> float:
        """The share of the content's features that training gave no weight."""
        content = features[: features.searchsorted(AUTHOR.start)]
        return 1 - np.count_nonzero(self.direct[content]) / max(len(content), 1)


def inputs(features: Features, emphasis: NDArray[np.uint8]) -> NDArray[np.float32]:
    """Each feature's input value, with every view scaled to its own length, so that none drowns the others."""
    values = emphasis[features].astype(np.float32)
    views = VIEW_OF[features]
    lengths = np.sqrt(np.bincount(views, values * values, len(VIEWS)), dtype=np.float32)
    values *= (GAINS / np.maximum(lengths, 1))[views]
    return values
