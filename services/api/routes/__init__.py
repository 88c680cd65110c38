"""The routes under /v1, one module a group. Each only calls a job's package."""

from pydantic import BaseModel

from edgeproof.client import models


def _build_models_now() -> None:
    """Build the client's models, which wait for their first use, and stop FastAPI's adapters of them from waiting.

    Threads must not race to build either. And FastAPI gives each body its parameter's name as an alias, of which
    Pydantic warns unless the adapter is built as the route is declared.
    """
    for model in vars(models).values():
        if isinstance(model, type) and issubclass(model, BaseModel):
            model.model_config["defer_build"] = False
            model.model_rebuild()


_build_models_now()
