"""The encoder as it runs in production: one int8 ONNX graph for all users, into which an adapter is fed."""

import json
import re
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from classifier.wording import Wording

SUBJECT_TOKENS, BODY_TOKENS = 32, 128

Adapter = dict[str, NDArray[np.float32]]  # low-rank updates to the upper layers, by the graph's input names
Embedding = NDArray[np.float16]  # (2 * width,) subject, then body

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

    def embed(self, tokens: Tokens) -> Embedding:
        """Lower layers see style and upper ones topic, and both tell spam, so their outputs are added."""
        return np.concatenate([unit(unit(self._run(ids, self._no_adapter)).sum(0)) for ids in tokens], dtype=np.float16)

    def embed_adapted(self, tokens: Tokens, adapter: Adapter) -> NDArray[np.float32]:
        return np.concatenate([self._run(ids, adapter)[-1] for ids in tokens])

    def _ids(self, text: str, limit: int) -> list[int]:
        ids: list[int] = self._tokenizer.encode(text).ids
        return ids if len(ids) <= limit else ids[: limit - 1] + ids[-1:]

    def _run(self, ids: list[int], adapter: Adapter) -> NDArray[np.float32]:
        # One text at a time: quantisation depends on the batch, and a score must not depend on other mail.
        pooled: NDArray[np.float32] = self._session.run(None, {"ids": np.array([ids]), **adapter})[0][0]
        return pooled  # (depths, width)

    @cached_property
    def _tokenizer(self) -> Any:
        from tokenizers import Tokenizer

        tokenizer = Tokenizer.from_file(str(self.folder / "tokenizer.json"))
        tokenizer.no_padding()
        tokenizer.no_truncation()
        return tokenizer

    @cached_property
    def _session(self) -> Any:
        import onnxruntime

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # callers run messages side by side
        slower = ["SkipLayerNormFusion"]  # than the two steps that it joins
        graph = self.folder / "encoder.onnx"
        return onnxruntime.InferenceSession(graph, options, ["CPUExecutionProvider"], disabled_optimizers=slower)


def unit(vectors: NDArray[Any]) -> NDArray[np.float32]:
    return np.asarray(vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-9), np.float32)
