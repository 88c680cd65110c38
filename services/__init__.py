"""Use cases and the programs that call them."""
