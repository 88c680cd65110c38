"""How often a long-running process collects garbage."""

import gc

OBJECTS_BETWEEN_COLLECTIONS = 20_000


def collect_seldom() -> None:
    """Keep the collector from walking the loaded libraries often while a batch or a grid makes its objects."""
    gc.freeze()
    gc.set_threshold(OBJECTS_BETWEEN_COLLECTIONS)
