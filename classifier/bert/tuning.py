"""Fine-tunes the encoder: subject and body encoded separately, concatenated, dropout, classifier."""

import math
import os
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence

from classifier.bert.encoder import States, Tokens
from classifier.bert.heads import Tuned
from classifier.bert.network import Network
from classifier.optimising import array, tensor

DEVICE = torch.device("cuda" if torch.cuda.is_available() else "cpu")
_FAST_BF16 = (
    torch.cuda.is_bf16_supported() if DEVICE.type == "cuda" else torch.cpu.get_capabilities().get("avx512_bf16")
)


@dataclass(frozen=True)
class TuningRecipe:
    rank: int = 8  # of the adapter; 0 trains the whole encoder instead
    batch: int = 16
    epochs: float = 4
    learning_rate: float = 1e-3
    glimpse: int = 48  # tokens of a text that a step sees, drawn at random: quicker, and no one phrase is leaned on
    dropout: float = 0.1
    balanced: bool = True  # draw both classes equally often
    steps: tuple[int, float] = (40, 320)  # at least and at most, for one fit: time stays bounded on any mailbox

    def steps_for(self, messages: int) -> int:
        return int(min(max(math.ceil(self.epochs * messages / self.batch), self.steps[0]), self.steps[1]))


PAPER = TuningRecipe(rank=0, batch=20, epochs=5, learning_rate=3e-5, balanced=False, steps=(1, math.inf))
_SPREAD = 24  # of the classifier's input

Messages = Sequence[States] | Sequence[Tokens]


class Classifier(nn.Module):
    """With an adapter it reads the states that leave the lower layers, and without one, tokens."""

    def __init__(self, network: Network, recipe: TuningRecipe) -> None:
        super().__init__()
        torch.manual_seed(0)
        self.recipe = recipe
        self.network = network.requires_grad_(not recipe.rank)
        self.adapter = nn.ParameterDict(network.upper.new_adapter(recipe.rank) if recipe.rank else {})
        self.dropout = nn.Dropout(recipe.dropout)
        self.output = nn.Linear(2 * network.width, 1)
        self.usual, self.gain = torch.zeros(2 * network.width, device=DEVICE), 1.0
        self.to(DEVICE)

    def forward(self, batch: Sequence[States | Tokens]) -> Tensor:
        logits: Tensor = self.output(self.dropout(self.gain * (self._embed(batch) - self.usual)))[:, 0]
        return logits

    def _embed(self, batch: Sequence[States | Tokens]) -> Tensor:
        """(messages, 2 * width)"""
        with torch.autocast(DEVICE.type, torch.bfloat16, enabled=bool(_FAST_BF16)):
            return torch.cat([self._encode(texts) for texts in zip(*batch, strict=True)], 1).float()

    def _encode(self, texts: Sequence[Any]) -> Tensor:
        rows = [torch.as_tensor(text) for text in texts]
        if self.recipe.rank and self.training:
            rows = [row[torch.randperm(len(row))[: self.recipe.glimpse]] for row in rows]  # a state holds its position
        padded = pad_sequence(rows, batch_first=True).to(DEVICE)
        mask = pad_sequence([torch.ones(len(row), dtype=torch.bool) for row in rows], batch_first=True).to(DEVICE)
        states = padded.float() if self.recipe.rank else self.network.lower(padded, mask)
        means: Tensor = self.network.upper(states, self.adapter, mask)
        return means

    @torch.no_grad()
    def _centre(self, sample: Messages) -> None:
        """Some encoders give all texts nearly the same vector, and a short fit would not find the difference."""
        embeddings = self._embed(sample)
        self.usual = embeddings.mean(0)
        self.gain = _SPREAD / max(float((embeddings - self.usual).norm(dim=1).mean()), 1e-3)
        self.output.weight.zero_()

    def fit(self, messages: Messages, is_spam: NDArray[np.bool_], on_step: Callable[[float], None]) -> None:
        """`on_step` gets each step's loss."""
        steps = self.recipe.steps_for(len(messages))
        if self.recipe.rank:
            self._centre(messages[:: len(messages) // 64 + 1])
        trainable = [parameter for parameter in self.parameters() if parameter.requires_grad]
        optimiser = torch.optim.AdamW(trainable, self.recipe.learning_rate, fused=True)
        schedule = torch.optim.lr_scheduler.LambdaLR(
            optimiser, lambda step: min(10 * (step + 1) / steps, 1 - step / steps)
        )
        self.train()
        self.network.eval()  # dropout inside the encoder would take half of the time
        torch.set_num_threads(min(os.cpu_count() or 1, 8))
        try:
            for rows in _batches(is_spam, steps, self.recipe):
                logits = self([messages[row] for row in rows])
                loss = nn.functional.binary_cross_entropy_with_logits(logits, tensor(is_spam[rows]).to(DEVICE))
                optimiser.zero_grad()
                loss.backward()
                nn.utils.clip_grad_norm_(trainable, 1)
                optimiser.step()
                schedule.step()
                on_step(loss.item())
        finally:
            torch.set_num_threads(1)
            self.eval()

    def stored(self) -> Tuned:
        adapter = {name: array(matrix).astype(np.float16) for name, matrix in self.adapter.items()}
        output = self.gain * self.output.weight[0]
        return Tuned(adapter, array(output), array(self.output.bias - self.usual @ output))


def _batches(is_spam: NDArray[np.bool_], steps: int, recipe: TuningRecipe) -> Iterator[NDArray[np.int64]]:
    random = np.random.default_rng(0)
    pools = [np.flatnonzero(is_spam), np.flatnonzero(~is_spam)] if recipe.balanced else [np.arange(len(is_spam))]
    need = steps * recipe.batch // len(pools)
    draws = [np.concatenate([random.permutation(pool) for _ in range(need // len(pool) + 1)])[:need] for pool in pools]
    yield from np.stack(draws, 1).reshape(steps, recipe.batch)
