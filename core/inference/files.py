"""Where the local models come from and where they are kept."""

import os
import platform
from pathlib import Path

from platformdirs import user_cache_path

ENTAILMENT = "MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli"
"""It compares extracted claims with a reference. Verdicts do not use it."""
RERANKER = "cross-encoder/ms-marco-MiniLM-L6-v2"
EMBEDDER = "sentence-transformers/all-MiniLM-L6-v2"
EXTRACTOR = "HuggingFaceTB/SmolLM2-1.7B-Instruct"
REVISIONS = {
    ENTAILMENT: "6f5cf0a2b59cabb106aca4c287eed12e357e90eb",
    RERANKER: "233902d25c440f23af6f7d6e94d2946bac0bee0a",
    EMBEDDER: "1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
    EXTRACTOR: "31b70e2e869a7173562077fd711b654946d38674",
}
"""The commit of each model that our weights and thresholds were fitted with. To change one, also change the number
that ends `compiled_folder`, or users keep the copy that they compiled before."""
REFUSED = 3
"""The compiler's exit status when the hub answers that it does not serve a model."""


def cache_folder() -> Path:
    """Return the folder of downloads, which all of a user's projects share."""
    return Path(os.environ.get("EDGEPROOF_CACHE") or user_cache_path("edgeproof")).expanduser()


def compiled_folder(model: str) -> Path:
    """Return where a compiled model is kept.

    The name includes the kind of processor, since a model is checked on the one that compiled it.
    """
    return cache_folder() / "models" / f"{model.replace('/', '--')}-{platform.machine()}-1"
