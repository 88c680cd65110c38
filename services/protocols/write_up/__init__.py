"""A protocol's review, written up. `material` gathers it, and each other module writes some of its sections."""

from edgeproof.services.protocols.write_up.report import save

__all__ = ["save"]
