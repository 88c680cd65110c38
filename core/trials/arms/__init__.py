"""A trial's one list of arms.

`candidates` gathers every name that a table or a sentence may give an arm, and `names` what the paper shows of them.
`grouping` decides the arms and gives each its names, and `sizes` its size, by trained models. `mentions` finds an
arm's names in a text.
"""
