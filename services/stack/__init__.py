"""The local servers: fetching, starting and supervising them."""
