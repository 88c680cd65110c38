"""Tables with one row for each arm: `columns` recognises them, and `trials` pairs the arms of each trial."""
