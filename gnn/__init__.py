"""The network that scores the evidence behind a claim. Start with `ranker`; `network` has the formulas.

Only `network`, `export` and `train` import PyTorch. Scoring runs what `export` made of `network`.
"""
