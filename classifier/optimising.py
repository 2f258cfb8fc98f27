"""What every torch fit here shares."""

from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

DEVICE = torch.device("cuda" if torch.cuda.is_available() else "cpu")
# Threads of one operation spin while they wait for each other, which is ruinous on a busy or small machine.
torch.set_num_threads(1)


def minimise(loss: Callable[[], Tensor], parameters: Iterable[Tensor], steps: int) -> None:
    optimiser = torch.optim.LBFGS(parameters, max_iter=steps, history_size=8, line_search_fn="strong_wolfe")

    def evaluate() -> Tensor:
        optimiser.zero_grad()
        value = loss()
        value.backward()
        return value.detach()

    optimiser.step(evaluate)


def balance(is_spam: NDArray[np.bool_]) -> NDArray[np.float64]:
    """A weight for each message, so that each class weighs the same in all."""
    weights: NDArray[np.float64] = len(is_spam) / 2 / np.where(is_spam, is_spam.sum(), (~is_spam).sum())
    return weights


def tensor(values: NDArray[Any]) -> Tensor:
    return torch.as_tensor(values, dtype=torch.float32, device=DEVICE)


def array(values: Tensor) -> NDArray[np.float32]:
    return values.detach().cpu().numpy()
