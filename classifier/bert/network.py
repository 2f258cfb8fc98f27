"""The encoder in torch, for export and for fine-tuning.

It is cut in two. The lower part is the same for everyone, so a message passes through it once, however often the upper
third is then run or trained on it.
"""

from collections.abc import Mapping
from typing import Any

import torch
import transformers
from torch import Tensor, nn

transformers.logging.set_verbosity_error()
transformers.logging.disable_progress_bar()

_ADAPTED = ("attention.self.query", "attention.self.value", "intermediate.dense", "output.dense")


class _LowRank(nn.Module):
    """A linear layer plus the update `down @ up`, which is handed in from outside (LoRA)."""

    def __init__(self, linear: Any) -> None:
        super().__init__()
        self.linear = linear
        self.update: tuple[Tensor, Tensor] | None = None

    def forward(self, x: Tensor) -> Tensor:
        y: Tensor = self.linear(x)
        return y if self.update is None else y + x @ self.update[0] @ self.update[1]


class Lower(nn.Module):
    def __init__(self, embeddings: nn.Module, layers: nn.ModuleList) -> None:
        super().__init__()
        self.embeddings, self.layers = embeddings, layers

    def forward(self, ids: Tensor, mask: Tensor | None = None) -> Tensor:
        """(texts, tokens) -> (texts, tokens, width)"""
        return _through(self.layers, self.embeddings(input_ids=ids, token_type_ids=torch.zeros_like(ids)), mask)


class Upper(nn.Module):
    def __init__(self, layers: nn.ModuleList) -> None:
        super().__init__()
        self.layers = layers
        self.adapted: dict[str, _LowRank] = {}
        for depth, layer in enumerate(layers):
            for path in _ADAPTED:
                wrapper = _LowRank(layer.get_submodule(path))
                layer.set_submodule(path, wrapper)
                self.adapted[f"{depth}_{path.replace('.', '_')}"] = wrapper

    def new_adapter(self, rank: int) -> dict[str, Tensor]:
        """One that changes nothing yet."""
        adapter = {}
        for name, layer in self.adapted.items():
            adapter[f"{name}_down"] = torch.randn(layer.linear.in_features, rank) / layer.linear.in_features**0.5
            adapter[f"{name}_up"] = torch.zeros(rank, layer.linear.out_features)
        return adapter

    def forward(self, states: Tensor, adapter: Mapping[str, Tensor], mask: Tensor | None = None) -> Tensor:
        """(texts, tokens, width) -> (texts, width): the mean over the tokens."""
        for name, layer in self.adapted.items():
            layer.update = (adapter[f"{name}_down"], adapter[f"{name}_up"]) if adapter else None
        states = _through(self.layers, states, mask)
        return states.mean(1) if mask is None else (states * mask[..., None]).sum(1) / mask.sum(1, True)


class Network(nn.Module):
    def __init__(self, name: str) -> None:
        super().__init__()
        # On a CPU, the fused kinds of attention take twice as long to train.
        bert = transformers.AutoModel.from_pretrained(name, attn_implementation="eager", dtype=torch.float32)
        if not hasattr(bert, "encoder") or not hasattr(bert.encoder, "layer"):
            raise ValueError(f"{name} is not built like BERT")
        self.width: int = bert.config.hidden_size
        cut = len(bert.encoder.layer) * 2 // 3
        self.lower = Lower(bert.embeddings, bert.encoder.layer[:cut])
        self.upper = Upper(bert.encoder.layer[cut:])


def _through(layers: nn.ModuleList, states: Tensor, mask: Tensor | None) -> Tensor:
    padding = None if mask is None else (~mask[:, None, None, :]).bfloat16() * -1e4
    for layer in layers:
        states = layer(states, padding)
    return states
