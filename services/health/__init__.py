"""Whether the servers and workers are there, and whether the work moves. Start with `readiness`."""
