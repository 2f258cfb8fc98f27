"""What the small torch fits share. They run on the CPU, where they take less time than CUDA takes to start."""

from collections import deque
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

# These fits are too small to split, so they run side by side, on a thread each.
torch.set_num_threads(1)


def minimise(loss: Callable[..., Tensor], start: Sequence[Tensor], steps: int) -> list[Tensor]:
    """L-BFGS over the arguments of `loss`. torch.optim would spend seconds of every retrain loading its compiler."""

    def unpacked(point: Tensor) -> list[Tensor]:
        parts = point.split([tensor.numel() for tensor in start])
        return [part.view_as(tensor) for part, tensor in zip(parts, start, strict=True)]

    def evaluate(point: Tensor) -> tuple[float, Tensor]:
        point = point.detach().requires_grad_()
        value = loss(*unpacked(point))
        return value.item(), torch.autograd.grad(value, point)[0]

    point = torch.cat([tensor.flatten() for tensor in start])
    value, gradient = evaluate(point)
    history: deque[tuple[Tensor, Tensor, float]] = deque(maxlen=6)  # a move, its change of gradient, their product
    for _ in range(steps):
        move = _descent(gradient, history)
        for _ in range(15):
            new_value, new_gradient = evaluate(point + move)
            if new_value < value + 1e-4 * float(gradient @ move):
                break
            move *= 0.3
        else:
            break
        change = new_gradient - gradient
        if (curvature := float(move @ change)) > 1e-10:
            history.append((move, change, curvature))
        point, value, gradient = point + move, new_value, new_gradient
    return unpacked(point)


def _descent(gradient: Tensor, history: Sequence[tuple[Tensor, Tensor, float]]) -> Tensor:
    if not history:
        return gradient / -max(float(gradient @ gradient) ** 0.5, 1)
    direction, shares = -gradient, []
    for move, change, curvature in reversed(history):
        shares.append(float(move @ direction) / curvature)
        direction.sub_(change, alpha=shares[-1])
    _, change, curvature = history[-1]
    direction *= curvature / float(change @ change)
    for move, change, curvature in history:
        direction.add_(move, alpha=shares.pop() - float(change @ direction) / curvature)
    return direction


def fit_max_margin(
    matrix: Any, is_spam: NDArray[np.bool_], weights: NDArray[np.float64], decay: float
) -> NDArray[np.float32]:
    """The weights of one output unit over a sparse float32 matrix of (messages, inputs).

    It has no bias. Spam is the more varied class, so a bias would make spam of whatever is short or unfamiliar.
    """
    signs, costs = tensor(np.where(is_spam, 1, -1)), tensor(weights)

    def loss(connections: Tensor) -> Tensor:
        margins: Tensor = _Product.apply(connections, matrix)  # type: ignore[no-untyped-call]
        return costs @ (1 - signs * margins).relu().square() + decay * connections @ connections

    return array(minimise(loss, [torch.zeros(matrix.shape[1])], steps=25)[0])


class _Product(torch.autograd.Function):
    """matrix @ weights. torch's own gradient would transpose a sparse matrix at every step."""

    @staticmethod
    def forward(ctx: Any, weights: Tensor, matrix: Any) -> Tensor:
        ctx.matrix = matrix
        return torch.from_numpy(matrix @ array(weights))

    @staticmethod
    def backward(ctx: Any, *gradients: Tensor) -> tuple[Tensor, None]:
        return torch.from_numpy(ctx.matrix.T @ array(gradients[0])), None


def balanced(is_spam: NDArray[np.bool_], weights: NDArray[np.float64]) -> NDArray[np.float64]:
    """The weights, scaled so that each class weighs the same in all."""
    return np.asarray(weights * len(weights) / 2 / np.where(is_spam, weights[is_spam].sum(), weights[~is_spam].sum()))


def tensor(values: NDArray[Any]) -> Tensor:
    return torch.as_tensor(values, dtype=torch.float32)


def array(values: Tensor) -> NDArray[np.float32]:
    return values.detach().cpu().numpy()
