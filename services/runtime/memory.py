"""Keeping a long-running process small, and its collector quiet."""

import gc
import importlib
import sys

OBJECTS_BETWEEN_COLLECTIONS = 20_000


def import_driver_alone() -> None:
    """Import Neo4j's driver without pandas and PyArrow, which it would load only to accept their values as ours."""
    hidden = [name for name in ("pandas", "pyarrow") if name not in sys.modules]
    sys.modules.update(dict.fromkeys(hidden))  # type: ignore[arg-type]
    try:
        importlib.import_module("neo4j")
    finally:
        for name in hidden:
            del sys.modules[name]


def collect_seldom() -> None:
    """Keep the collector from walking the loaded libraries often while a batch or a grid makes its objects."""
    gc.freeze()
    gc.set_threshold(OBJECTS_BETWEEN_COLLECTIONS)
