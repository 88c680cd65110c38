"""Running the network's exported parts with ONNX Runtime. Weights are inputs, so one export serves every version."""

from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any, Literal

import numpy as np

from edgeproof.core.inference.runtime import open_session
from edgeproof.gnn.features import Floats, Graph

Part = Literal["grading", "first_grading", "sourcing", "spreading"]
Weights = Mapping[str, Floats]


def exported_file(part: Part) -> Path:
    return Path(__file__).with_name("exported") / f"{part}.onnx"


@cache
def _session(part: Part) -> Any:
    return open_session(exported_file(part))


def run(part: Part, graph: Graph, weights: Weights | None = None) -> Floats:
    """Return what that part of `network` gives for a graph, with these weights."""
    session, given = _session(part), {**graph, **(weights or {})}
    return np.asarray(session.run(None, {one.name: given[one.name] for one in session.get_inputs()})[0])
