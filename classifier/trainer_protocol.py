"""What a server and its training process say to each other. Nothing here loads torch."""

from dataclasses import dataclass, field

from classifier.bert.source import EncoderSource
from classifier.figures import Scores

# By default torch's threads spin while they wait for each other, which is ruinous on a busy machine.
TORCH_ENVIRONMENT = {"OMP_WAIT_POLICY": "PASSIVE", "OPENBLAS_NUM_THREADS": "1", "HF_HUB_DISABLE_TELEMETRY": "1"}


@dataclass(frozen=True)
class Request:
    source: EncoderSource
    fine_tune: bool = False
    tuned: bytes = b""  # the user's adapter
    hurry: bool = False  # for a version that will soon be replaced


@dataclass(frozen=True)
class Step:
    name: str
    done: int
    total: int


@dataclass(frozen=True)
class Loss:
    value: float


@dataclass(frozen=True)
class Ready:
    """The process has its encoder, or the reason why not, and waits for examples."""

    without_bert: str


@dataclass
class Result:
    weights: bytes  # a model, or after fine-tuning an adapter
    held_out: Scores = field(default_factory=lambda: Scores([], []))
    details: dict[str, object] = field(default_factory=dict)
    # By message id, what is worth keeping for the next time:
    sketches: dict[int, bytes] = field(default_factory=dict)
    embeddings: dict[int, bytes] = field(default_factory=dict)
    tuned_margins: dict[int, float] = field(default_factory=dict)
