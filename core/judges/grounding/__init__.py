"""Whether a text states an edge: which way round, about whom, and when. `judging.py` puts the steps together."""
