"""Ranking an outcome's treatments by network meta-analysis. Start with `treatments`."""
