"""Downloads an encoder and converts it for production, once."""

import hashlib
import io
import json
import logging
import tempfile
import warnings
from contextlib import suppress
from pathlib import Path
from typing import Any

import torch
import transformers
from huggingface_hub import hf_hub_download
from huggingface_hub.errors import RemoteEntryNotFoundError
from onnxruntime.quantization import quantize_dynamic
from tqdm import tqdm

from classifier.bert.encoder import LAYOUT
from classifier.bert.network import Network
from classifier.progress import Progress


def prepare(name: str, folder: Path, progress: Progress) -> None:
    """`name` is a model on the Hugging Face hub, or a folder with one. `folder` appears whole or not at all."""
    if not Path(name).is_dir():
        _download(name, progress)
    progress("Converting the BERT encoder", 0, 0)
    with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
        draft = Path(scratch, "draft")
        draft.mkdir()
        transformers.AutoTokenizer.from_pretrained(name).backend_tokenizer.save(str(draft / "tokenizer.json"))
        network = Network(name).eval()
        adapter = network.upper.new_adapter(rank=1)
        _export(network.lower, "ids", torch.ones(1, 9, dtype=torch.long), {}, draft / "lower.onnx")
        _export(network.upper, "states", torch.ones(1, 9, network.width), adapter, draft / "upper.onnx")
        weights = hashlib.sha256(bytes([LAYOUT]))
        for tensor in network.parameters():
            weights.update(tensor.detach().numpy().data)
        shapes = {name: list(tensor.shape) for name, tensor in adapter.items()}
        description = {"name": name, "fingerprint": weights.hexdigest()[:16], "adapter": shapes}
        (draft / "encoder.json").write_text(json.dumps(description))
        draft.rename(folder)


def _download(name: str, progress: Progress) -> None:
    step = "Downloading the BERT encoder (MB)"

    class Bar(tqdm):  # type: ignore[misc]
        def __init__(self, **options: Any) -> None:
            super().__init__(total=options.get("total"), file=io.StringIO(), mininterval=0.5)

        def display(self, *_: Any, **__: Any) -> None:
            progress(step, int(self.n) >> 20, int(self.total or 0) >> 20)

    progress(step, 0, 0)
    with suppress(RemoteEntryNotFoundError):  # the weights have another name, and transformers will find them
        hf_hub_download(name, "model.safetensors", tqdm_class=Bar)


def _export(part: torch.nn.Module, name: str, text: torch.Tensor, adapter: dict[str, torch.Tensor], to: Path) -> None:
    """`text` is a sample of its first input, which is called `name`."""
    full = to.with_suffix(".full")
    ranks = {matrix: {int(matrix.endswith("_down")): "rank"} for matrix in adapter}
    logging.disable(logging.WARNING)  # advice to the developers of the exporter's callers
    try:
        with warnings.catch_warnings(action="ignore"):
            torch.onnx.export(
                part,
                (text, adapter, None) if adapter else (text, None),
                full,
                input_names=[name, *adapter],
                dynamic_axes={name: {1: "tokens"}, **ranks},
                opset_version=17,
                dynamo=False,
            )
            # The full range of eight bits overflows on processors without VNNI.
            # Weights in a file of their own are mapped, not copied, when they are loaded.
            quantize_dynamic(full, to, per_channel=True, reduce_range=True, use_external_data_format=True)
    finally:
        logging.disable(logging.NOTSET)
    full.unlink()
