"""A user's trained filter, and its stored form: safetensors with a JSON header."""

import json
from dataclasses import asdict, dataclass
from typing import Any, Self

import numpy as np
from safetensors import numpy as safetensors

from classifier.features import extract
from classifier.mlp import Mlp
from classifier.parsing import Mail
from classifier.thresholds import Thresholds

FORMAT = 1  # a change to the features or the layout needs a new number


@dataclass(frozen=True)
class Calibration:
    slope: float = 1.0
    intercept: float = 0.0

    def score(self, margin: float) -> float:
        """The chance of spam, were spam and good mail equally common."""
        return float(np.exp(-np.logaddexp(0, -(self.slope * margin + self.intercept))))


@dataclass(frozen=True)
class Model:
    mlp: Mlp
    calibration: Calibration
    thresholds: Thresholds  # suggested; a user's own take their place

    def score(self, mail: Mail) -> float:
        return self.calibration.score(self.mlp.margin(extract(mail)))

    def to_bytes(self) -> bytes:
        header = {"format": FORMAT, "calibration": asdict(self.calibration), "thresholds": asdict(self.thresholds)}
        return safetensors.save(vars(self.mlp) | {"header": np.frombuffer(json.dumps(header).encode(), np.uint8)})

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        tensors: dict[str, Any] = safetensors.load(data)
        header = json.loads(tensors.pop("header").tobytes())
        if header["format"] != FORMAT:
            raise ValueError(f"model format {header['format']} is from a later release")
        return cls(Mlp(**tensors), Calibration(**header["calibration"]), Thresholds(**header["thresholds"]))
