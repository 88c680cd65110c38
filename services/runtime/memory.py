"""Keeping a long-running process small, and its collector quiet."""

import ctypes
import gc
import importlib
import sys

from edgeproof.core.inference.loaded import unload_idle

OBJECTS_BETWEEN_COLLECTIONS = 20_000
SHRINK_SECONDS = 10
MODEL_KEPT_SECONDS = 45


def import_driver_alone() -> None:
    """Import Neo4j's driver without pandas and PyArrow, which it would load only to accept their values as ours."""
    hidden = [name for name in ("pandas", "pyarrow") if name not in sys.modules]
    sys.modules.update(dict.fromkeys(hidden))  # type: ignore[arg-type]
    try:
        importlib.import_module("neo4j")
    finally:
        for name in hidden:
            del sys.modules[name]


def shrink(keep_models: bool) -> None:
    """Drop the models that are not in use, and return to the system the freed memory that glibc would keep."""
    if not keep_models:
        unload_idle(MODEL_KEPT_SECONDS)
    if trim := getattr(ctypes.CDLL(None), "malloc_trim", None):
        trim(0)


def collect_seldom() -> None:
    """Keep the collector from walking the loaded libraries often while a batch or a grid makes its objects."""
    gc.freeze()
    gc.set_threshold(OBJECTS_BETWEEN_COLLECTIONS)
