"""Fits a user's head on frozen embeddings, in torch."""

import numpy as np
import torch
from numpy.typing import NDArray

from classifier.bert.encoder import Embedding
from classifier.bert.heads import Frame, Head, around, inputs, responses, signs
from classifier.optimising import array, balanced, tensor

DROPOUT = 0.02
DECAY = 0.3
AXES = 4
SAMPLE, MAX_UNITS = 500, 2000  # messages


def fit_head(embeddings: Embedding, is_spam: NDArray[np.bool_], weights: NDArray[np.float64]) -> Head:
    """A first fit on a sample finds the hard examples. The others lie beyond the margin, and would teach nothing."""
    frame, costs, rows = _fit_frame(embeddings), balanced(is_spam, weights), np.arange(len(embeddings))
    if len(rows) > MAX_UNITS:
        sample = np.random.default_rng(0).choice(rows, SAMPLE, replace=False, p=costs / costs.sum())
        rough = _fit(frame, embeddings[sample], is_spam[sample], np.ones(SAMPLE))
        margins = np.concatenate([rough.margins(some) for some in np.array_split(embeddings, len(rows) // SAMPLE)])
        rows = np.union1d(sample, np.argsort(np.where(is_spam, margins, -margins))[: MAX_UNITS - SAMPLE])
    return _fit(frame, embeddings[rows], is_spam[rows], costs[rows])


def _fit(frame: Frame, embeddings: Embedding, is_spam: NDArray[np.bool_], costs: NDArray[np.float64]) -> Head:
    """Minimises the squared hinge loss by a few rounds of least squares on the messages within the margin."""
    directions = frame.directions(embeddings)
    centres, x = signs(directions), tensor(inputs(directions))
    x *= tensor(np.random.default_rng(0).random(x.shape, np.float32) >= DROPOUT) / (1 - DROPOUT)
    likeness = tensor(responses(centres, centres)).addmm_(x, x.T).add_(1)  # the 1 gives the bias
    targets, slack = tensor(np.where(is_spam, 1, -1)), tensor(DECAY / costs)
    within = torch.arange(len(x))
    for _ in range(4):
        units, system = within, likeness[within][:, within]
        system.diagonal().add_(slack[units])
        output = torch.cholesky_solve(targets[units, None], torch.linalg.cholesky(system))[:, 0]
        within = (targets * (output @ likeness[units]) < 1).nonzero()[:, 0]
    kept = np.ascontiguousarray(centres[..., units.numpy()])
    return Head(frame, array(output @ x[units]), kept, array(output), array(output.sum(0, keepdim=True)))


def _fit_frame(embeddings: Embedding) -> Frame:
    mean = embeddings.mean(0, dtype=np.float32)
    x = around(embeddings[:: len(embeddings) // 2000 + 1], mean)
    axes = np.random.default_rng(0).standard_normal((2, x.shape[2], AXES), np.float32)
    for _ in range(6):  # converges on the axes of most variance
        axes, steps = np.linalg.qr(x.mT @ (x @ axes))
    variances = np.abs(steps.diagonal(axis1=1, axis2=2))
    kept = (1 + 10 * variances / np.maximum(variances.max(1, keepdims=True), 1e-9)) ** -0.5
    return Frame(mean, np.ascontiguousarray(axes.mT * np.sqrt(1 - kept)[..., None], np.float16))
