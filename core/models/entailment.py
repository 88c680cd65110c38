"""The entailment model: does a passage entail a sentence, or contradict it?"""

import threading
from collections.abc import MutableMapping, Sequence
from typing import NamedTuple, Protocol

from cachetools import LRUCache

from edgeproof.core.identity import digest
from edgeproof.core.models.fetch import ensure_model
from edgeproof.core.models.files import ENTAILMENT
from edgeproof.core.models.runtime import CrossEncoder, Floats, Pair

NAME = ENTAILMENT.rpartition("/")[2]


class Inference(NamedTuple):
    entailment: float
    neutral: float
    contradiction: float


class Encoder(Protocol):
    def probabilities(self, pairs: Sequence[Pair]) -> Floats: ...


class Entailment:
    """Remembers its answers, since claims on one topic ask the same questions."""

    def __init__(self, encoder: Encoder, memory: MutableMapping[str, Inference] | None = None) -> None:
        self._encoder = encoder
        self._memory = LRUCache(50_000) if memory is None else memory
        self._lock = threading.Lock()

    def infer(self, pairs: Sequence[Pair]) -> list[Inference]:
        """Each pair is a premise and a hypothesis."""
        keys = {pair: digest(*pair) for pair in pairs}
        with self._lock:
            known = {pair: self._memory[key] for pair, key in keys.items() if key in self._memory}
        if new := [pair for pair in keys if pair not in known]:
            rows = self._encoder.probabilities(new).tolist()
            with self._lock:
                for pair, row in zip(new, rows, strict=True):
                    known[pair] = self._memory[keys[pair]] = Inference(*row)
        return [known[pair] for pair in pairs]


def load_encoder(device: str = "cpu") -> Encoder:
    """`device` is `cpu`, `auto`, or a PyTorch device such as `cuda:1` or `mps`."""
    if device == "auto":
        import torch

        device = "cuda" if torch.cuda.is_available() else "cpu"
    if device == "cpu":
        return CrossEncoder(ensure_model(ENTAILMENT))
    from edgeproof.core.models.batched import BatchedEncoder

    return BatchedEncoder(ENTAILMENT, device)
