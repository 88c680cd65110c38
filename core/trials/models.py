"""The trial reader's shipped models: four encoders, and the boosted trees that label and match."""

import hashlib
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Literal

from tokenizers import Tokenizer

from edgeproof.core.inference.encoders import TrainedEncoder, trained_encoder, weights_file
from edgeproof.core.inference.loaded import loaded_once
from edgeproof.core.inference.trees import Trees

WEIGHTS = Path(__file__).parent / "weights"
Models = Callable[[str], Trees]
"""Gives a classifier by its name. Fitting passes classifiers that have not seen the paper in hand."""


def encoder(part: Literal["tagger", "direction", "names", "reranker"]) -> TrainedEncoder:
    return trained_encoder(WEIGHTS, part)


@loaded_once
def shipped_trees(name: str) -> Trees:
    return Trees(weights_file(WEIGHTS, f"trees-{name}.onnx").read_bytes())


@cache
def tokenizer() -> Tokenizer:
    return Tokenizer.from_file(str(weights_file(WEIGHTS, "tokenizer.json")))


@cache
def weights_version() -> str:
    """Return a short hash that changes whenever any part of the reader is trained again."""
    files = sorted((*WEIGHTS.glob("*.npz"), *WEIGHTS.glob("trees-*.onnx")))
    return hashlib.sha256(b"".join(file.read_bytes() for file in files)).hexdigest()[:8]
