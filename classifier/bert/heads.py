"""What turns an embedding into a margin, in NumPy. Above zero leans to spam."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from classifier.bert.encoder import Embedding, Encoder, Tokens, unit

SHARPNESS = 2.4  # of the hidden units
CENTRE_STEPS = 512  # a centre's coordinates are stored in a byte each
_SUBJECT_SHARE = 0.6


@dataclass(frozen=True)
class Head:
    """One hidden layer over the frozen encoder. Each unit responds to mail near one hard training example."""

    mean: NDArray[np.float32]  # (2 * width,)
    centres: NDArray[np.int8]  # (units, 2 * width)
    output: NDArray[np.float32]  # (units,)
    bias: NDArray[np.float32]  # (1,)

    def margins(self, embeddings: Embedding) -> NDArray[np.float32]:
        cosines = directions(embeddings, self.mean) @ self.centres.T.astype(np.float32) / self._lengths
        return np.asarray(np.exp(SHARPNESS * (cosines - 1)) @ self.output + self.bias[0])

    @cached_property
    def _lengths(self) -> NDArray[np.float32]:
        return np.asarray(np.maximum(np.linalg.norm(self.centres.astype(np.float32), axis=1), 1))


def directions(embeddings: Embedding, mean: NDArray[np.float32]) -> NDArray[np.float32]:
    subject, body = np.split(embeddings - mean, 2, axis=-1)
    return unit(np.concatenate([_SUBJECT_SHARE * unit(subject), unit(body)], axis=-1))


@dataclass(frozen=True)
class Tuned:
    """A user's fine-tuned encoder, as its difference from the shared one, with the classifier trained along with it."""

    adapter: dict[str, NDArray[np.float16]]
    output: NDArray[np.float32]  # (2 * width,)
    bias: NDArray[np.float32]  # (1,)

    def margin(self, encoder: Encoder, tokens: Tokens) -> float:
        inputs = {name: matrix.astype(np.float32) for name, matrix in self.adapter.items()}
        logit = encoder.embed_adapted(tokens, inputs) @ self.output + self.bias[0]
        return float(1.5 * np.tanh(logit / 8))  # on the scale of the other stages, and never overruling them alone
