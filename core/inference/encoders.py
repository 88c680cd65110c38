"""Running the encoders that Edgeproof trains and ships, on the CPU and without PyTorch."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from edgeproof.core.domain.errors import UnavailableError
from edgeproof.core.inference.loaded import loaded_once
from edgeproof.core.inference.runtime import PAUSE, cores, open_session, pause

Vectors = NDArray[np.float32]
AT_ONCE = 8
"""Inputs between two pauses."""


class Pieces(NamedTuple):
    """An encoder's input: word pieces, each with the number of its mark."""

    ids: tuple[int, ...]
    marks: tuple[int, ...]


class TrainedEncoder:
    """One encoder and its heads. Each input runs alone, so no answer depends on its neighbours."""

    def __init__(self, folder: Path, part: str) -> None:
        self._session = open_session(weights_file(folder, f"{part}.onnx"))
        self._folder, self._part = folder, part
        self._pool = ThreadPoolExecutor(cores())

    @cached_property
    def _heads(self) -> dict[str, Vectors]:
        return dict(np.load(weights_file(self._folder, f"{self._part}.npz")))

    def run(self, pieces: Pieces) -> Vectors:
        """Return one input's [pieces, width] array, computed in the caller's thread."""
        pause()
        feed = {"ids": np.array([pieces.ids], np.int64), "marks": np.array([pieces.marks], np.int64)}
        return np.asarray(self._session.run(None, feed)[0][0])

    def vectors(self, inputs: Sequence[Pieces]) -> list[Vectors]:
        """Return a [pieces, width] array for each input."""
        found: list[Vectors] = []
        # The pool is shared, so work that may have to wait must not fill it.
        step = AT_ONCE if PAUSE.get() else len(inputs) or 1
        for start in range(0, len(inputs), step):
            pause()
            found += self._pool.map(self.run, inputs[start : start + step])
        return found

    def head(self, name: str, vectors: Vectors) -> Vectors:
        """Apply one linear head to the last axis."""
        return np.asarray(vectors @ self._heads[f"{name}.weight"].T + self._heads[f"{name}.bias"])

    def probabilities(self, name: str, vectors: Vectors) -> Vectors:
        """Return a head's outputs as probabilities."""
        scores = self.head(name, vectors)
        raised = np.exp(scores - scores.max(axis=-1, keepdims=True))
        return np.asarray(raised / raised.sum(axis=-1, keepdims=True))


def weights_file(folder: Path, name: str) -> Path:
    """Return the path of a shipped file, which must exist."""
    if not (file := folder / name).exists():
        raise UnavailableError(f"A model's weights are missing: there is no {file}. Install Edgeproof again.")
    return file


@loaded_once
def trained_encoder(folder: Path, part: str) -> TrainedEncoder:
    """Return a shipped encoder, of which a process holds one copy."""
    return TrainedEncoder(folder, part)
