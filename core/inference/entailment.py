"""The entailment model: does a passage entail a sentence, or contradict it?"""

import shutil
import threading
from collections.abc import MutableMapping, Sequence
from pathlib import Path
from typing import NamedTuple, Protocol

from cachetools import LRUCache

from edgeproof.core.domain.identity import digest
from edgeproof.core.inference.files import ENTAILMENT, ensure_model
from edgeproof.core.inference.runtime import CrossEncoder, Floats, Pair


class Inference(NamedTuple):
    """The probabilities that a premise entails a hypothesis, is neutral on it, or contradicts it."""

    entailment: float
    neutral: float
    contradiction: float


class Encoder(Protocol):
    """Anything that gives those probabilities for pairs of texts."""

    def probabilities(self, pairs: Sequence[Pair]) -> Floats: ...


class Entailment:
    """The entailment model, with a cache of its answers."""

    def __init__(self, encoder: Encoder, memory: MutableMapping[str, Inference] | None = None) -> None:
        self.name = ENTAILMENT.rpartition("/")[2]
        self._encoder = encoder
        self._memory = LRUCache(50_000) if memory is None else memory
        self._lock = threading.Lock()

    def infer(self, pairs: Sequence[Pair]) -> list[Inference]:
        """Return the model's answer for each pair of a premise and a hypothesis."""
        keys = {pair: digest(*pair) for pair in pairs}
        with self._lock:
            known = {pair: self._memory[key] for pair, key in keys.items() if key in self._memory}
        new = [pair for pair in keys if pair not in known]
        if new:
            rows = self._encoder.probabilities(new).tolist()
            with self._lock:
                for pair, row in zip(new, rows, strict=True):
                    known[pair] = self._memory[keys[pair]] = Inference(*row)
        return [known[pair] for pair in pairs]


def load_encoder(device: str = "cpu") -> Encoder:
    """Load the entailment model on `cpu`, `auto`, or a PyTorch device such as `cuda:1` or `mps`."""
    if device == "auto" and not (shutil.which("nvidia-smi") or Path("/dev/nvidiactl").exists()):
        device = "cpu"  # Asking PyTorch would load it for nothing.
    if device == "auto":
        import torch

        device = "cuda" if torch.cuda.is_available() else "cpu"
    if device == "cpu":
        return CrossEncoder(ensure_model(ENTAILMENT))
    from edgeproof.core.inference.batched import BatchedEncoder

    return BatchedEncoder(ENTAILMENT, device)
