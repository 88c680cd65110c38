"""Running the boosted trees that Edgeproof fits and ships, on features that have names."""

import json
from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from edgeproof.core.inference.runtime import open_session


class Trees:
    """A classifier in ONNX, whose metadata names its features and its classes. A feature that is not given is 0."""

    def __init__(self, model: bytes) -> None:
        self._session = open_session(model)
        described = self._session.get_modelmeta().custom_metadata_map
        self._columns = {name: at for at, name in enumerate(json.loads(described["features"]))}
        self.classes: list[str] = json.loads(described["classes"])

    def _run(self, rows: Sequence[Mapping[str, float]]) -> NDArray[np.float32]:
        matrix, columns = np.zeros((len(rows), len(self._columns)), np.float32), self._columns
        for at, row in enumerate(rows):
            known = row.keys() & columns.keys()
            matrix[at, [columns[name] for name in known]] = [row[name] for name in known]
        return np.asarray(self._session.run(None, {"features": matrix})[0])

    def probabilities(self, rows: Sequence[Mapping[str, float]]) -> list[dict[str, float]]:
        """Return each class's probability, for each row."""
        return [dict(zip(self.classes, row, strict=True)) for row in self._run(rows).tolist()] if rows else []

    def probability(self, rows: Sequence[Mapping[str, float]]) -> list[float]:
        """Return the probability of "yes" for each row, from a classifier that answers yes or no."""
        return self._run(rows)[:, 0].tolist() if rows else []
