"""The exported network computes what its definition does. If not, run `python -m edgeproof.gnn.export`."""

import subprocess
import sys

import numpy as np
import pytest
import torch

from edgeproof.core.domain.score import EMBEDDING, End
from edgeproof.gnn import estimates, first_format
from edgeproof.gnn.export import parts
from edgeproof.gnn.features import READERS, AgreeingSource, Amounts, Body, Sources, graph_of_bodies, graph_of_sources
from edgeproof.gnn.network import tensors
from edgeproof.gnn.runtime import run


def graphs(claims, with_ends):
    """Each part's input for so many claims, in other sizes than those that it was traced with."""
    rng = np.random.default_rng(claims)

    def some(make):
        return tuple(make() for _ in range(rng.integers(1, 6)))

    def ends():
        return (End("p53", tuple(rng.normal(size=EMBEDDING))), End("growth")) * with_ends

    def study():
        return Amounts(rng.uniform(0, 900), *rng.uniform(0, 3, 7))

    def source():
        return AgreeingSource(some(lambda: rng.choice([*READERS, "other"])), rng.uniform(0.5, 1))

    bodies = [Body(rng.choice(["trial", "animal"]), some(study), z=rng.normal(), ends=ends()) for _ in range(claims)]
    flows = [some(lambda: (rng.integers(claims), *rng.uniform(0.1, 1, 2))) for _ in range(claims + 3)]
    return {
        "grading": graph_of_bodies(bodies),
        "first_grading": first_format.inputs_of(bodies),
        "sourcing": graph_of_sources([Sources(some(source), rng.integers(3), ends()) for _ in range(claims)]),
        "spreading": estimates.graph_of_network(bodies, [(3,)] * claims, flows),
    }


@pytest.mark.parametrize(("claims", "with_ends"), [(1, False), (1, True), (40, True)])
def test_each_exported_part_agrees_with_its_definition_under_any_weights(claims, with_ends, capfd):
    torch.manual_seed(claims)
    for name, (part, _) in parts().items():
        part.load_state_dict({key: torch.randn_like(one) for key, one in part.state_dict().items()})
        graph, weights = graphs(claims, with_ends)[name], {key: one.numpy() for key, one in part.state_dict().items()}
        expected = part(tensors(graph)).detach().numpy()
        np.testing.assert_allclose(run(name, graph, weights), expected, rtol=1e-11, atol=1e-11, err_msg=name)
    assert capfd.readouterr().err == ""


def test_scoring_and_explaining_load_no_pytorch():
    code = """import sys
from edgeproof.gnn.explain import explain
from edgeproof.gnn.ranker import Ranker
from tests.trials import judged, trial
print(len(explain(Ranker(), judged(trial(0.7, 0.6, 0.82), trial(0.8, 0.7, 0.9)), ()).without), "torch" in sys.modules)"""
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout == "2 False\n"
