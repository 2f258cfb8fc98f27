"""The encoder in torch, for export and for fine-tuning."""

from collections.abc import Mapping

import torch
import transformers
from torch import Tensor, nn

transformers.logging.set_verbosity_error()
transformers.logging.disable_progress_bar()

_ADAPTED = ("attention.self.query", "attention.self.value", "intermediate.dense", "output.dense")


class _LowRank(nn.Module):
    """A linear layer plus the update `down @ up`, which is handed in from outside (LoRA)."""

    def __init__(self, linear: nn.Linear) -> None:
        super().__init__()
        self.linear = linear
        self.update: tuple[Tensor, Tensor] | None = None

    def forward(self, x: Tensor) -> Tensor:
        y: Tensor = self.linear(x)
        return y if self.update is None else y + x @ self.update[0] @ self.update[1]


class Network(nn.Module):
    def __init__(self, name: str) -> None:
        super().__init__()
        # On a CPU, the fused kinds of attention take twice as long to train.
        self.bert = transformers.AutoModel.from_pretrained(name, attn_implementation="eager", dtype=torch.float32)
        if not hasattr(self.bert, "encoder") or not hasattr(self.bert.encoder, "layer"):
            raise ValueError(f"{name} is not built like BERT")
        self.width: int = self.bert.config.hidden_size
        layers = self.bert.encoder.layer
        self.pooled_depths = sorted({max(len(layers) * third // 3, 1) for third in (1, 2, 3)})
        self.adapted: dict[str, _LowRank] = {}
        for depth in range(len(layers) // 2, len(layers)):
            for path in _ADAPTED:
                wrapper = _LowRank(layers[depth].get_submodule(path))
                layers[depth].set_submodule(path, wrapper)
                self.adapted[f"{depth}_{path.replace('.', '_')}"] = wrapper

    def new_adapter(self, rank: int) -> dict[str, Tensor]:
        """One that changes nothing yet."""
        adapter = {}
        for name, layer in self.adapted.items():
            adapter[f"{name}_down"] = torch.randn(layer.linear.in_features, rank) / layer.linear.in_features**0.5
            adapter[f"{name}_up"] = torch.zeros(rank, layer.linear.out_features)
        return adapter

    def forward(self, ids: Tensor, adapter: Mapping[str, Tensor], mask: Tensor | None = None) -> Tensor:
        """(texts, tokens) -> (texts, depths, width): the mean over the tokens, at three depths."""
        for name, layer in self.adapted.items():
            layer.update = (adapter[f"{name}_down"], adapter[f"{name}_up"]) if adapter else None
        states = self.bert.embeddings(input_ids=ids, token_type_ids=torch.zeros_like(ids))
        padding = None if mask is None else (~mask[:, None, None, :]).bfloat16() * -1e4
        pooled = []
        for depth, block in enumerate(self.bert.encoder.layer, 1):
            states = block(states, padding)
            if depth in self.pooled_depths:
                pooled.append(states.mean(1) if mask is None else (states * mask[..., None]).sum(1) / mask.sum(1, True))
        return torch.stack(pooled, 1)
