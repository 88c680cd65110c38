"""Run one of Edgeproof's processes: `python -m edgeproof.services api|model|io|sweeper`."""

import argparse
import sys
from functools import partial

from edgeproof.core.domain.errors import EdgeproofError
from edgeproof.services.runtime.memory import SHRINK_SECONDS, collect_seldom, import_driver_alone, shrink
from edgeproof.services.settings import load_settings
from edgeproof.services.telemetry import start_telemetry
from edgeproof.services.workers.loops import every

TURN_SECONDS = 0.001
"""The longest that a thread which has its answer waits for a busy one. A write has dozens, so Python's 5 ms add up."""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("role", choices=["api", "model", "io", "sweeper"])
    parser.add_argument("--host", default="127.0.0.1")
    parser.add_argument("--port", type=int, default=8000)
    arguments = parser.parse_args()
    sys.setswitchinterval(TURN_SECONDS)
    start_telemetry(arguments.role)
    import_driver_alone()
    from edgeproof.services.workers.broker import connect

    project, celery = connect(load_settings())
    # A model worker keeps its models, so that no live write waits for one.
    every(SHRINK_SECONDS, partial(shrink, keep_models=arguments.role == "model"))
    if arguments.role == "api":
        import uvicorn

        from edgeproof.services.api.app import create_app

        app = create_app(project)
        collect_seldom()
        uvicorn.run(app, host=arguments.host, port=arguments.port, log_config=None, timeout_graceful_shutdown=2)
    elif arguments.role == "sweeper":
        from edgeproof.services.workers.sweeper import run_sweeper

        run_sweeper(project)
    else:
        from edgeproof.services.workers.worker import run_io_worker, run_model_worker

        (run_model_worker if arguments.role == "model" else run_io_worker)(project, celery)


if __name__ == "__main__":
    try:
        main()
    except EdgeproofError as error:
        sys.exit(str(error))
