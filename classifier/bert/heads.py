"""What turns an embedding into a margin, in NumPy. Above zero leans to spam."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from classifier.bert.encoder import SUMMARIES, Embedding, Encoder, States, unit

_SHARES = np.array([1 / 3, 2 / 3], np.float32)  # of subject and body
_UNIT_GAIN = 1.5  # of the hidden units, beside the direct connections
_AT_ONCE = 32  # messages whose comparisons fit in the processor's cache

Signs = NDArray[np.uint64]  # (2, words, messages) a bit for each coordinate of the directions
Directions = NDArray[np.float32]  # (2, messages, size) unit vectors for subjects and bodies


@dataclass(frozen=True)
class Frame:
    """Shows how a message differs from the user's usual mail, with the few ways in which all of it varies damped."""

    mean: NDArray[np.float32]  # (2 * size,)
    commonplace: NDArray[np.float16]  # (2, axes, size) the longer an axis, the more of it is taken out

    def directions(self, embeddings: Embedding) -> Directions:
        centred, axes = around(embeddings, self.mean), self.commonplace.astype(np.float32)
        return unit(centred - centred @ axes.mT @ axes)


@dataclass(frozen=True)
class Head:
    """Direct connections from the frozen encoder, and hidden units that each respond to mail near a hard example."""

    frame: Frame
    direct: NDArray[np.float32]  # (2 * size,)
    centres: Signs  # many rough ones rank better than a few exact ones of the same size
    output: NDArray[np.float32]  # (units,)
    bias: NDArray[np.float32]  # (1,)

    def margins(self, embeddings: Embedding) -> NDArray[np.float32]:
        """For (messages, 2 * size), where size is SUMMARIES * width."""
        x = self.frame.directions(embeddings)
        return np.asarray(inputs(x) @ self.direct + responses(signs(x), self.centres) @ self.output + self.bias[0])


def around(embeddings: Embedding, mean: NDArray[np.float32]) -> Directions:
    messages = len(embeddings)
    summaries = unit((embeddings - mean).reshape(messages, 2, SUMMARIES, -1))
    return np.ascontiguousarray(unit(summaries.reshape(messages, 2, -1)).swapaxes(0, 1))


def inputs(x: Directions) -> NDArray[np.float32]:
    """(messages, 2 * size)"""
    return np.concatenate(x * np.sqrt(_SHARES)[:, None, None], axis=1)


def signs(x: Directions) -> Signs:
    bits = np.pad(x > 0, ((0, 0), (0, 0), (0, -x.shape[2] % 64)))
    return np.ascontiguousarray(np.packbits(bits, axis=2).view("<u8").mT)


def responses(messages: Signs, centres: Signs) -> NDArray[np.float32]:
    """(messages, units): the square of the correlation of their signs."""
    rows = []
    for first in range(0, messages.shape[2], _AT_ONCE):
        differing = np.bitwise_count(messages[:, :, first : first + _AT_ONCE, None] ^ centres[:, :, None])
        correlations = 1 - differing.sum(1, np.uint16) / np.float32(32 * centres.shape[1])  # (2, messages, units)
        rows.append(np.tensordot(_UNIT_GAIN * _SHARES, correlations**2, 1))
    return np.concatenate(rows)


@dataclass(frozen=True)
class Tuned:
    """A user's fine-tuned encoder, as its difference from the shared one, with the classifier trained along with it."""

    adapter: dict[str, NDArray[np.float16]]
    output: NDArray[np.float32]  # (2 * width,)
    bias: NDArray[np.float32]  # (1,)

    def margin(self, encoder: Encoder, states: States) -> float:
        adapter = {name: matrix.astype(np.float32) for name, matrix in self.adapter.items()}
        logit = encoder.embed_adapted(states, adapter) @ self.output + self.bias[0]
        return float(1.5 * np.tanh(logit / 8))  # on the scale of the other stages, and never overruling them alone
