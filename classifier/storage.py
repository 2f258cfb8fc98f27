"""Models as bytes: safetensors, with the numbers that are not tensors in a JSON header."""

import json
from dataclasses import asdict
from typing import Any

import numpy as np
from safetensors import SafetensorError
from safetensors import numpy as safetensors

from classifier.bert.heads import Frame, Head, Tuned
from classifier.mlp import Mlp
from classifier.model import BertStage, Blend, Model
from classifier.scale import Scale
from classifier.thresholds import Thresholds

FORMAT = 3  # a change to the features or the layout needs a new number

Tensors = dict[str, Any]


def dump_model(model: Model) -> bytes:
    tensors = _under("mlp", asdict(model.mlp))
    header: dict[str, Any] = {"scale": asdict(model.scale), "usual_dilution": model.usual_dilution}
    if bert := model.bert:
        header["bert"] = {"blend": asdict(bert.blend), "scale": asdict(bert.scale)}
        tensors |= _head_tensors(bert.head) | (_tuned_tensors(bert.tuned) if bert.tuned else {})
    return _dump(header, tensors)


def load_model(data: bytes) -> Model:
    """Raises ValueError if the bytes are not a model."""
    header, tensors = _load(data)
    bert = header.get("bert") and BertStage(
        Blend(**header["bert"]["blend"]),
        _scale(**header["bert"]["scale"]),
        Head(Frame(**_from("frame", tensors)), **_from("head", tensors)),
        _tuned(tensors) if "tuned.output" in tensors else None,
    )
    return Model(Mlp(**_from("mlp", tensors)), _scale(**header["scale"]), header["usual_dilution"], bert)


def dump_tuned(tuned: Tuned) -> bytes:
    return _dump({}, _tuned_tensors(tuned))


def load_tuned(data: bytes) -> Tuned:
    return _tuned(_load(data)[1])


def _head_tensors(head: Head) -> Tensors:
    layers = asdict(head)
    return _under("frame", layers.pop("frame")) | _under("head", layers)


def _tuned_tensors(tuned: Tuned) -> Tensors:
    return _under("adapter", tuned.adapter) | _under("tuned", {"output": tuned.output, "bias": tuned.bias})


def _tuned(tensors: Tensors) -> Tuned:
    return Tuned(_from("adapter", tensors), **_from("tuned", tensors))


def _scale(slope: float, intercept: float, thresholds: dict[str, float]) -> Scale:
    return Scale(slope, intercept, Thresholds(**thresholds))


def _dump(header: dict[str, Any], tensors: Tensors) -> bytes:
    text = json.dumps({"format": FORMAT, **header}).encode()
    return safetensors.save({"header": np.frombuffer(text, np.uint8), **tensors})


def _load(data: bytes) -> tuple[dict[str, Any], Tensors]:
    try:
        tensors = safetensors.load(data)
    except SafetensorError as error:
        raise ValueError("it is damaged") from error
    header = json.loads(tensors["header"].tobytes())
    if header["format"] != FORMAT:
        raise ValueError("it is from another release")
    return header, tensors


def _under(prefix: str, tensors: Tensors) -> Tensors:
    return {f"{prefix}.{name}": np.ascontiguousarray(tensor) for name, tensor in tensors.items()}


def _from(prefix: str, tensors: Tensors) -> Tensors:
    return {name.partition(".")[2]: tensor for name, tensor in tensors.items() if name.startswith(f"{prefix}.")}
