"""ClinicalTrials.gov's records, in version 2 of its API. `files` finds them, and `document` writes each one out."""
