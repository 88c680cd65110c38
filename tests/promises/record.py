"""Record what an earlier commit serves and stores, by running that commit's own code.

    git worktree add ../earlier 2564835
    python tests/promises/record.py ../earlier tests/promises/2564835

It writes `interface.json.gz` (see `interface.py`), `project.jsonl.gz` (that commit's export of the project in
`project.py`) and `answers.json.gz` (what its API said about that project).
"""

import argparse
import gzip
import json
import os
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

FOLDERS = ("client", "core", "cypher", "examples", "gnn", "graph", "services")


def import_from(checkout, links):
    """Make `edgeproof` and `tests` mean the checkout's, in this process and in those that it starts."""
    (links / "edgeproof").mkdir(parents=True)
    for name in FOLDERS:
        (links / "edgeproof" / name).symlink_to(checkout / name)
    (links / "tests").symlink_to(checkout / "tests")
    sys.path.insert(0, str(links))
    os.environ["PYTHONPATH"] = str(links)

    import edgeproof.client

    if not Path(edgeproof.client.__file__).resolve().is_relative_to(checkout):
        sys.exit(f"{edgeproof.client.__file__} was imported in place of the checkout's code.")


def save(file, content):
    data = content if isinstance(content, bytes) else json.dumps(content, indent=1, default=str).encode()
    file.write_bytes(gzip.compress(data, mtime=0))


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("checkout", type=Path)
    parser.add_argument("out", type=Path)
    parser.add_argument("--interface-only", action="store_true", help="Start no servers.")
    given = parser.parse_args()
    given.out.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory() as temporary:
        scratch = Path(temporary)
        import_from(given.checkout.resolve(), scratch / "path")

        import interface
        import project

        from tests import stacks

        save(given.out / "interface.json.gz", interface.describe())
        if given.interface_only:
            return
        with stacks.running(scratch / "home") as stack:
            project.fill(stack, scratch)
            save(given.out / "answers.json.gz", project.answers(stack))
            stack.client.export_project(scratch / "project.jsonl")
        save(given.out / "project.jsonl.gz", (scratch / "project.jsonl").read_bytes())


if __name__ == "__main__":
    main()
