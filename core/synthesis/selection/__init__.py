"""Which results go into one pool: each person once, and no unlike times or specimens."""
