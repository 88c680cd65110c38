"""Facts about a study, read from its report."""
