"""What earlier commits stored and served, and tests that both still hold. `record.py` writes the snapshots."""

import gzip
import json
from pathlib import Path

SNAPSHOTS = Path(__file__).parent
COMMITS = {1: "45825bd", 2: "da2aa13", 3: "2564835"}
"""For each earlier stored format, a commit that wrote it."""
RELEASES = (COMMITS[1], COMMITS[3])
"""The commits whose routes, flags, settings, queries and Python are promised."""


def recorded(commit, name):
    return json.loads(gzip.decompress((SNAPSHOTS / commit / f"{name}.json.gz").read_bytes()))
