"""A throwaway stack for a benchmark, as the tests have it."""

import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

sys.path.append(str(Path(__file__).parents[1]))
from tests import faults, outside, stacks
from tests.stacks import Stack, eventually, write_rows

__all__ = ["Stack", "eventually", "faults", "fresh_stack", "outside", "write_rows"]


@contextmanager
def fresh_stack(**settings: str) -> Iterator[tuple[Stack, Path]]:
    """A running stack, and a folder for its input files."""
    with tempfile.TemporaryDirectory() as folder, stacks.running(Path(folder) / "home", **settings) as stack:
        yield stack, Path(folder)
