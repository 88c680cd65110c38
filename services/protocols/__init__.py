"""Reviews from a protocol: `saving` and `running` it, its `screening` and `grid`, `answering`, and its `findings`."""
