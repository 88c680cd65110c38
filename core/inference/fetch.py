"""Fetching a local model into the cache."""

import subprocess
import sys
from pathlib import Path

from filelock import FileLock

from edgeproof.core.domain.errors import UnavailableError
from edgeproof.core.inference.files import REFUSED, compiled_folder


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
