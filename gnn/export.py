"""Export the network to ONNX, for scoring without PyTorch: `python -m edgeproof.gnn.export`.

Run it after changing `network`. New weights need no new export.
"""

import warnings

import torch
from torch import nn

from edgeproof.core.domain.score import End
from edgeproof.gnn import estimates, first_format
from edgeproof.gnn.features import AgreeingSource, Amounts, Body, Graph, Sources, graph_of_bodies, graph_of_sources
from edgeproof.gnn.network import FirstGrading, Grading, Sourcing, Spreading, tensors
from edgeproof.gnn.runtime import Part, exported_file


def parts() -> dict[Part, tuple[nn.Module, Graph]]:
    """Return each part of the network, with a small graph on which to trace it."""
    bodies = [Body("trial", (Amounts(90, 1, 1),) * 3, ends=(End("oats"), End("LDL")))] * 2
    sources = [Sources((AgreeingSource(("reach", "trips")),) * 3, 1, (End("TP53"), End("MDM2")))] * 2
    flows = [[(0, 0.5, 0.5), (1, 0.5, 0.5)]] * 3
    return {
        "grading": (Grading().double(), graph_of_bodies(bodies)),
        "first_grading": (FirstGrading().double(), first_format.inputs_of(bodies)),
        "sourcing": (Sourcing().double(), graph_of_sources(sources)),
        "spreading": (Spreading(), estimates.graph_of_network(bodies, [(3,), ()], flows)),
    }


def export() -> None:
    for name, (part, graph) in parts().items():
        for weights in part.parameters():
            nn.init.normal_(weights)  # The exporter would make one input of two that happen to be equal.
        torch.onnx.export(
            part,
            (),
            exported_file(name),
            kwargs={"data": tensors(graph)},
            input_names=list(graph),
            dynamic_axes={key: {at: f"{key}_{at}" for at in range(one.ndim)} for key, one in graph.items()},
            export_params=False,
            do_constant_folding=False,
            opset_version=18,
            dynamo=False,
        )


if __name__ == "__main__":
    warnings.simplefilter("ignore", DeprecationWarning)
    export()
