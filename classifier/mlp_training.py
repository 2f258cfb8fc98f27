"""Fits the MLP in torch."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from scipy.sparse import csr_array
from torch import Tensor, nn

from classifier.features import SIZE, VIEW_OF, VIEWS, WORDS, Features
from classifier.mlp import EMPHASIS_STEPS, Mlp, inputs
from classifier.optimising import DEVICE, array, balance, minimise, tensor


@dataclass(frozen=True)
class MlpRecipe:
    vocabulary: int = 400
    hidden_units: int = 20
    hidden_share: float = 0.03  # of the output; the direct connections have the rest
    hidden_decay: float = 0.2
    hidden_steps: int = 50
    direct_decay: float = 0.25
    direct_steps: int = 40


_MIN_MESSAGES = 2  # a feature seen once teaches nothing about the next message
_UNKNOWN_EMPHASIS = 0.7  # unknown features dilute the known ones, so unfamiliar mail scores near the middle


def fit_mlp(messages: Sequence[Features], is_spam: NDArray[np.bool_], recipe: MlpRecipe) -> Mlp:
    """The two paths are fitted apart. Fitted together, the direct one leaves the hidden layer nothing to learn."""
    columns = np.concatenate(messages)
    rows = np.cumsum([0, *map(len, messages)], dtype=np.int32)
    matrix = csr_array((np.ones(len(columns), np.float32), columns, rows), (len(messages), SIZE))
    in_spam, in_ham = is_spam.astype(np.float32) @ matrix, (~is_spam).astype(np.float32) @ matrix

    vocabulary = _vocabulary(in_spam / is_spam.sum(), in_ham / (~is_spam).sum(), recipe.vocabulary)
    hidden, output = _fit_hidden(matrix[:, vocabulary].toarray(), is_spam, recipe)

    known = in_spam + in_ham >= _MIN_MESSAGES
    emphasis = _emphasis(in_spam, in_ham, known)
    direct, direct_bias = np.zeros(SIZE, np.float32), 0.0
    share = recipe.hidden_share
    if share < 1:
        for row, features in enumerate(messages):
            matrix.data[rows[row] : rows[row + 1]] = inputs(features, emphasis)
        matrix = matrix[:, np.flatnonzero(known)]
        direct[known], direct_bias = _fit_direct(matrix, is_spam, recipe)

    return Mlp(
        emphasis=emphasis,
        direct=((1 - share) * direct).astype(np.float16),
        vocabulary=vocabulary,
        hidden=np.ascontiguousarray(array(hidden.weight).T),
        hidden_bias=array(hidden.bias),
        output=share * array(output.weight)[0],
        output_bias=share * array(output.bias) + (1 - share) * direct_bias,
    )


def _fit_hidden(
    words: NDArray[np.float32], is_spam: NDArray[np.bool_], recipe: MlpRecipe
) -> tuple[nn.Linear, nn.Linear]:
    """Sigmoid units, trained by squared error towards 0.1 for good mail and 0.9 for spam."""
    torch.manual_seed(0)
    hidden, output = nn.Linear(words.shape[1], recipe.hidden_units), nn.Linear(recipe.hidden_units, 1)
    network = nn.Sequential(hidden, nn.Sigmoid(), output, nn.Sigmoid(), nn.Flatten(0)).to(DEVICE)
    x, targets, weights = tensor(words), tensor(np.where(is_spam, 0.9, 0.1)), tensor(balance(is_spam))

    def loss() -> Tensor:
        errors: Tensor = network(x) - targets  # (messages,)
        decay = hidden.weight.square().sum() + output.weight.square().sum()
        return weights @ errors.square() + recipe.hidden_decay * decay

    minimise(loss, network.parameters(), recipe.hidden_steps)
    return hidden, output


def _fit_direct(grams: csr_array, is_spam: NDArray[np.bool_], recipe: MlpRecipe) -> tuple[NDArray[np.float32], float]:
    """Weights and bias under a max-margin loss."""
    matrix, transposed = _sparse(grams), _sparse(grams.T.tocsr())  # (messages, features) and back
    signs, weights = tensor(np.where(is_spam, 1, -1)), tensor(balance(is_spam))
    direct = torch.zeros(grams.shape[1], device=DEVICE, requires_grad=True)
    offset = torch.zeros((), device=DEVICE, requires_grad=True)

    def margins() -> tuple[Tensor, Tensor]:
        sums = _SparseProduct.apply(direct, matrix, transposed)  # type: ignore[no-untyped-call]
        bias = 0.1 * offset - sums.mean()  # centring the sums halves the steps needed
        return sums + bias, bias

    def loss() -> Tensor:
        return weights @ (1 - signs * margins()[0]).relu().square() + recipe.direct_decay * direct.square().sum()

    minimise(loss, [direct, offset], recipe.direct_steps)
    return array(direct), margins()[1].item()


class _SparseProduct(torch.autograd.Function):
    """matrix @ weights. torch's own gradient would transpose the matrix at every step."""

    @staticmethod
    def forward(ctx: Any, weights: Tensor, matrix: Tensor, transposed: Tensor) -> Tensor:
        ctx.transposed = transposed
        return matrix @ weights

    @staticmethod
    def backward(ctx: Any, *gradients: Tensor) -> tuple[Tensor, None, None]:
        return ctx.transposed @ gradients[0], None, None


def _vocabulary(spam_share: NDArray[Any], ham_share: NDArray[Any], size: int) -> NDArray[np.int32]:
    """The words with the largest d_w: the gap between their shares of spam and of good mail."""
    gap = np.abs(spam_share - ham_share)[WORDS.start : WORDS.start + 2**WORDS.bits]
    best = np.argsort(-gap, kind="stable")[:size]
    return np.sort(best[gap[best] > 0] + WORDS.start).astype(np.int32)


def _emphasis(in_spam: NDArray[Any], in_ham: NDArray[Any], known: NDArray[np.bool_]) -> NDArray[np.uint8]:
    """The square root of each feature's absolute log count ratio."""
    views = VIEW_OF[known]
    spam, ham = in_spam[known] + 0.5, in_ham[known] + 0.5
    ratio = (spam / np.bincount(views, spam, len(VIEWS))[views]) / (ham / np.bincount(views, ham, len(VIEWS))[views])
    emphasis = np.full(SIZE, _UNKNOWN_EMPHASIS)
    emphasis[known] = np.sqrt(np.abs(np.log(ratio)))
    return (emphasis * EMPHASIS_STEPS).round().clip(0, 255).astype(np.uint8)


def _sparse(matrix: csr_array) -> Tensor:
    rows, columns, values = map(torch.from_numpy, (matrix.indptr, matrix.indices, matrix.data))
    with warnings.catch_warnings(action="ignore"):  # that the layout is in beta
        return torch.sparse_csr_tensor(rows, columns, values, size=matrix.shape, device=DEVICE)
