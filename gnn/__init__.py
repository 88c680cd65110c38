"""The network that scores the evidence behind a claim."""
