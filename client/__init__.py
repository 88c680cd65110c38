"""Edgeproof's public Python interface: these names, and the adapters in `.langchain`."""

from edgeproof.client import models
from edgeproof.client.frames import frame
from edgeproof.client.http import Client
from edgeproof.client.transport import ApiError

__version__ = "0.2.0"
__all__ = ["ApiError", "Client", "frame", "models"]
