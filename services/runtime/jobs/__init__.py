"""A job's life: starting it, advancing it, reporting its progress, and stopping or retrying its work."""
