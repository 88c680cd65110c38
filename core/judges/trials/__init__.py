"""Judging a claim of an effect from trial reports: what their sheets answer, and the attestations that makes."""
