"""The shipped weights, and the name of a set of weights."""

import hashlib
from importlib.resources import files


def shipped_weights() -> bytes:
    """Return the weights that come with Edgeproof, in the safetensors format."""
    return (files("edgeproof.gnn") / "ranker.safetensors").read_bytes()


def version_of(weights: bytes) -> str:
    """Return the name under which these weights appear in `evidence_model`."""
    return f"ranker-{hashlib.sha256(weights).hexdigest()[:8]}"
