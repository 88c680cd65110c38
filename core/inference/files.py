"""Where the local models come from, where they are kept, and fetching one that is missing."""

import os
import platform
import subprocess
import sys
from pathlib import Path

from filelock import FileLock
from platformdirs import user_cache_path

from edgeproof.core.domain.errors import UnavailableError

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


def ensure_model(name: str) -> Path:
    """Return the folder of a compiled model, downloading and compiling it first if need be."""
    folder = compiled_folder(name)
    if folder.exists():
        return folder
    folder.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(f"{folder}.lock"):
        if not folder.exists():
            print(f"Downloading {name} from Hugging Face and compiling it (once).", file=sys.stderr)
            command = [sys.executable, "-m", "edgeproof.core.inference.compile", name]
            status = subprocess.run(command, stdout=subprocess.DEVNULL, check=False).returncode
            if status == REFUSED:
                raise UnavailableError(f"The model hub refuses {name}. Have it allowed, or set HF_ENDPOINT to another.")
            if status:
                raise UnavailableError(
                    f"Could not prepare the model {name}. Check the connection to huggingface.co "
                    "(or set HF_ENDPOINT to a mirror) and run the command again."
                )
    return folder
