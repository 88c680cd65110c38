"""Everything that reads a claim and gives a judgement."""
