"""What every torch fit here shares."""

from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

DEVICE = torch.device("cuda" if torch.cuda.is_available() else "cpu")
# These fits are too small to split, so they run side by side, on a thread each.
torch.set_num_threads(1)


def minimise(loss: Callable[[], Tensor], parameters: Iterable[Tensor], steps: int) -> None:
    optimiser = torch.optim.LBFGS(parameters, max_iter=steps, history_size=8, line_search_fn="strong_wolfe")

    def evaluate() -> Tensor:
        optimiser.zero_grad()
        value = loss()
        value.backward()
        return value.detach()

    optimiser.step(evaluate)


def fit_max_margin(
    matrix: Tensor, transposed: Tensor, is_spam: NDArray[np.bool_], weights: NDArray[np.float64], decay: float
) -> tuple[Tensor, float]:
    """The weights and bias of one output unit over (messages, inputs), dense or sparse."""
    signs, costs = tensor(np.where(is_spam, 1, -1)), tensor(weights)
    connections = torch.zeros(matrix.shape[1], device=DEVICE, requires_grad=True)
    offset = torch.zeros((), device=DEVICE, requires_grad=True)

    def margins() -> tuple[Tensor, Tensor]:
        sums = _Product.apply(connections, matrix, transposed)  # type: ignore[no-untyped-call]
        bias = 0.1 * offset - sums.mean()  # centring the sums halves the steps needed
        return sums + bias, bias

    def loss() -> Tensor:
        return costs @ (1 - signs * margins()[0]).relu().square() + decay * connections.square().sum()

    minimise(loss, [connections, offset], steps=35)
    return connections.detach(), margins()[1].item()


class _Product(torch.autograd.Function):
    """matrix @ weights. torch's own gradient would transpose a sparse matrix at every step."""

    @staticmethod
    def forward(ctx: Any, weights: Tensor, matrix: Tensor, transposed: Tensor) -> Tensor:
        ctx.transposed = transposed
        return matrix @ weights

    @staticmethod
    def backward(ctx: Any, *gradients: Tensor) -> tuple[Tensor, None, None]:
        return ctx.transposed @ gradients[0], None, None


def balanced(is_spam: NDArray[np.bool_], weights: NDArray[np.float64]) -> NDArray[np.float64]:
    """The weights, scaled so that each class weighs the same in all."""
    return np.asarray(weights * len(weights) / 2 / np.where(is_spam, weights[is_spam].sum(), weights[~is_spam].sum()))


def tensor(values: NDArray[Any]) -> Tensor:
    return torch.as_tensor(values, dtype=torch.float32, device=DEVICE)


def array(values: Tensor) -> NDArray[np.float32]:
    return values.detach().cpu().numpy()
