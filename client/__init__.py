"""Edgeproof's public Python interface: `Client`, its errors, and the models in `.models`."""

from edgeproof.client import models
from edgeproof.client.http import ApiError, Client

__all__ = ["ApiError", "Client", "models"]
