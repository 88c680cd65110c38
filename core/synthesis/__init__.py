"""Weighing the results of several studies together, as a systematic reviewer would.

Start with `synthesis`, which builds the one object that the label, the effect, the grade's reasons, the plots and
the network's input all come from. `body` is that object, `pooling` has the statistics, `reading_off` the rule for a
conclusion, and `label` the rule for a verdict.
"""
