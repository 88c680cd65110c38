"""Reading which way a study's own result points."""
