"""Keeping each model in memory for as long as it is in use."""

import threading
import time
from collections.abc import Callable, Hashable
from functools import wraps
from typing import Any, TypeVar, TypeVarTuple

Model = TypeVar("Model")
Names = TypeVarTuple("Names")
_models: dict[Hashable, Any] = {}
_last_used: dict[Hashable, float] = {}


def loaded_once(load: Callable[[*Names], Model]) -> Callable[[*Names], Model]:
    """Make a function that loads a model return the same one each time, until `unload_idle` drops it."""
    loading = threading.Lock()

    @wraps(load)
    def get(*names: *Names) -> Model:
        with loading:
            _last_used[key := (load, names)] = time.monotonic()
            model: Model | None = _models.get(key)
            if model is None:
                model = _models[key] = load(*names)
            return model

    return get


def unload_idle(seconds: float) -> None:
    """Drop the models that nobody has asked for in so long. Each is loaded again when it is next needed."""
    for key, used in _last_used.copy().items():
        if time.monotonic() - used >= seconds:
            _models.pop(key, None)
