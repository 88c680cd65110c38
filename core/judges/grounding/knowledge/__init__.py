"""What the judge knows beside its model: cue words, predicates, SemRep's relations, and places."""
