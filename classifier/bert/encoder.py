"""The encoder as it runs in production: int8 ONNX graphs that all users share, and feed their adapters into."""

import json
import re
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from classifier.wording import Wording

LAYOUT = 2  # a change to the graphs, the tokens or the embedding needs a new number
SUBJECT_TOKENS, BODY_TOKENS = 32, 128
SUMMARIES = 3  # of a text: how it opens, how varied it is, and what it is about

Adapter = dict[str, NDArray[np.float32]]  # low-rank updates to the upper layers, by the graph's input names
States = list[NDArray[np.float16]]  # (tokens, width) for subject and body, as they leave the lower layers
Embedding = NDArray[np.float16]  # (2 * SUMMARIES * width,) subject, then body

_OPENING = 32  # tokens
_URL = re.compile(r"https?://(?:www\.)?([^\s/]*)\S*")
_RULE = re.compile(r"([^\w\s])(?: ?[^\w\s]){2,}")


class Tokens(NamedTuple):
    subject: list[int]
    body: list[int]


class Encoder:
    """A folder that `preparing.prepare` wrote. Nothing large is loaded until a message needs it."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        description = json.loads((folder / "encoder.json").read_text())
        self.name: str = description["name"]
        self.fingerprint: str = description["fingerprint"]  # of the weights: embeddings of two encoders never mix
        self._no_adapter = {name: np.zeros(shape, np.float32) for name, shape in description["adapter"].items()}

    def tokens(self, wording: Wording) -> Tokens:
        # Link paths and ruled lines would use up the tokens.
        body = _RULE.sub(r"\1", _URL.sub(r"\1", wording.body[:3000]))
        return Tokens(self._ids(wording.subject[:300], SUBJECT_TOKENS), self._ids(body[:1200], BODY_TOKENS))

    def states(self, tokens: Tokens) -> States:
        # One text at a time: quantisation depends on the batch, and a score must not depend on other mail.
        return [self._lower.run(None, {"ids": np.array([ids])})[0][0].astype(np.float16) for ids in tokens]

    def embed(self, states: States) -> Embedding:
        """Lower layers see style and upper ones topic, and both tell spam."""
        summaries = [
            (text[:_OPENING].mean(0, np.float32), text.std(0, np.float32), self._finish(text, self._no_adapter))
            for text in states
        ]
        return unit(np.array(summaries)).astype(np.float16).ravel()

    def embed_adapted(self, states: States, adapter: Adapter) -> NDArray[np.float32]:
        return np.concatenate([self._finish(text, adapter) for text in states])

    def _ids(self, text: str, limit: int) -> list[int]:
        ids: list[int] = self._tokenizer.encode(text).ids
        return ids if len(ids) <= limit else ids[: limit - 1] + ids[-1:]

    def _finish(self, text: NDArray[np.float16], adapter: Adapter) -> NDArray[np.float32]:
        mean: NDArray[np.float32] = self._upper.run(None, {"states": text[None].astype(np.float32), **adapter})[0][0]
        return mean

    @cached_property
    def _tokenizer(self) -> Any:
        from tokenizers import Tokenizer

        tokenizer = Tokenizer.from_file(str(self.folder / "tokenizer.json"))
        tokenizer.no_padding()
        tokenizer.no_truncation()
        return tokenizer

    @cached_property
    def _lower(self) -> Any:
        return _session(self.folder / "lower.onnx")

    @cached_property
    def _upper(self) -> Any:
        return _session(self.folder / "upper.onnx")


def _session(graph: Path) -> Any:
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1  # callers run messages side by side
    options.enable_cpu_mem_arena = False  # it would keep its peak, and is no quicker
    slower = ["SkipLayerNormFusion"]  # than the two steps that it joins
    return onnxruntime.InferenceSession(graph, options, ["CPUExecutionProvider"], disabled_optimizers=slower)


def unit(vectors: NDArray[Any]) -> NDArray[np.float32]:
    return np.asarray(vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-9), np.float32)
