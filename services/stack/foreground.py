"""Workers that run in the foreground, for a terminal, a container or a service manager."""

import signal
import sys
import time
from collections.abc import Mapping, Sequence

import psutil

from edgeproof.services.stack.children import OURS
from edgeproof.services.stack.supervisor import stop


def run_in_foreground(roles: Sequence[str], environment: Mapping[str, str]) -> int:
    """Run a process for each role until any of them ends, then stop the others and return 1.

    Nothing is restarted: that is left to the container or service manager.
    """
    children = [psutil.Popen([*OURS, role], env=environment) for role in roles]
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
    try:
        while all(child.poll() is None for child in children):
            time.sleep(0.5)
        return 1
    finally:
        stop(children, 8)
