"""The trained network, in NumPy: a sigmoid hidden layer over a vocabulary, beside direct n-gram connections."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from classifier.features import GAINS, VIEW_OF, VIEWS, Features

EMPHASIS_STEPS = 64  # emphasis is stored in a byte, in steps of 1/64


@dataclass(frozen=True)
class Mlp:
    emphasis: NDArray[np.uint8]  # (features,) how strongly each feature is fed in
    direct: NDArray[np.float16]  # (features,)
    vocabulary: NDArray[np.int32]  # (words,) the word features that feed the hidden layer
    hidden: NDArray[np.float32]  # (words, units)
    hidden_bias: NDArray[np.float32]  # (units,)
    output: NDArray[np.float32]  # (units,)
    output_bias: NDArray[np.float32]  # (1,)

    def margin(self, features: Features) -> float:
        """Above zero leans to spam."""
        if not len(features):
            return self._through_hidden(np.zeros(len(self.vocabulary), bool))
        nearest = features.take(features.searchsorted(self.vocabulary), mode="clip")
        direct = (inputs(features, self.emphasis) * self.direct[features]).sum()
        return float(direct) + self._through_hidden(nearest == self.vocabulary)

    def _through_hidden(self, present: NDArray[np.bool_]) -> float:
        units = sigmoid(self.hidden[present].sum(0) + self.hidden_bias)
        return float(units @ self.output + self.output_bias[0])


def inputs(features: Features, emphasis: NDArray[np.uint8]) -> NDArray[np.float32]:
    """Each feature's input value, with every view scaled to its own length, so that none drowns the others."""
    values = emphasis[features].astype(np.float32)
    views = VIEW_OF[features]
    lengths = np.sqrt(np.bincount(views, values * values, len(VIEWS)), dtype=np.float32)
    values *= (GAINS / np.maximum(lengths, 1))[views]
    return values


def sigmoid(x: NDArray[np.float32]) -> NDArray[np.float32]:
    return np.asarray(0.5 + 0.5 * np.tanh(0.5 * x), np.float32)
