"""A registry's record as a sheet, with no model. Start at `sheet`; `questions` says which results answer a claim."""
