"""Network meta-analysis: the syntheses of one outcome, joined by their shared treatments.

Start with `network`, which fits it. `comparisons` chooses the results, `trials` joins each trial's, and `model` has
the statistics. `estimates` gives one pair of treatments in full, from `splitting`, `contributions` and `certainty`.
"""
