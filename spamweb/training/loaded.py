"""The models that this process has in memory. When they pass their budget, those used least recently go."""

import threading
from collections import OrderedDict
from datetime import datetime

from django.conf import settings

from classifier.model import Model
from classifier.storage import load_model
from spamweb.training.models import Artifact, ModelVersion

INDEX_BYTES = 2**17  # what a loaded model takes beyond its stored size

# The time is part of the key because a restored database can give an id out again.
_models: OrderedDict[tuple[int, datetime], tuple[Model, int]] = OrderedDict()
_lock = threading.Lock()


def if_present(version: ModelVersion) -> Model | None:
    with _lock:
        if (key := (version.pk, version.created_at)) not in _models:
            return None
        _models.move_to_end(key)
        return _models[key][0]


def model(version: ModelVersion) -> Model:
    """Raises ValueError if the stored bytes are not a model."""
    if present := if_present(version):
        return present
    weights = bytes(Artifact.objects.values_list("weights", flat=True).get(pk=version.pk))
    loaded = load_model(weights)
    with _lock:
        _models[version.pk, version.created_at] = loaded, len(weights) + INDEX_BYTES
        excess = sum(size for _, size in _models.values()) - settings.MODEL_CACHE_BYTES
        while excess > 0 and len(_models) > 1:
            excess -= _models.popitem(last=False)[1][1]
    return loaded
