"""Fits a user's head on frozen embeddings, in torch."""

import numpy as np
import torch
from numpy.typing import NDArray

from classifier.bert.encoder import Embedding, unit
from classifier.bert.heads import CENTRE_STEPS, SHARPNESS, Head, directions
from classifier.optimising import array, fit_max_margin, tensor

UNITS = 1024
DROPOUT = 0.05
DECAY = 0.15


def fit_head(embeddings: Embedding, is_spam: NDArray[np.bool_], weights: NDArray[np.float64]) -> Head:
    """A small first fit finds the hard examples, which the real one is centred on."""
    mean = embeddings.mean(0, dtype=np.float32)
    x = directions(embeddings, mean)
    dropped = x * (np.random.default_rng(0).random(x.shape, np.float32) >= DROPOUT) / np.float32(1 - DROPOUT)

    def fit(rows: NDArray[np.int64]) -> Head:
        centres = (x[rows] * CENTRE_STEPS).round().clip(-127, 127).astype(np.int8)
        exact = tensor(unit(centres.astype(np.float32)))
        # Whitening makes plain weight decay favour smooth functions.
        gram = (SHARPNESS * (exact @ exact.T - 1)).exp() + 1e-2 * torch.eye(len(rows))
        root = torch.linalg.cholesky(gram).T
        units = (SHARPNESS * (tensor(dropped) @ exact.T - 1)).exp()  # (messages, units)
        white = torch.linalg.solve_triangular(root, units, upper=True, left=False).contiguous()
        output, bias = fit_max_margin(array(white), is_spam, weights, DECAY)
        output = torch.linalg.solve_triangular(root, tensor(output[:, None]), upper=True)[:, 0]
        return Head(mean, centres, array(output), np.array([bias], np.float32))

    if len(x) <= UNITS:
        return fit(np.arange(len(x)))
    rough = fit(np.random.default_rng(0).choice(len(x), UNITS // 4, replace=False, p=weights / weights.sum()))
    return fit(np.argsort(np.where(is_spam, 1, -1) * rough.margins(embeddings))[:UNITS])
