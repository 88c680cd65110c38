"""A review as its author defines it. Read `protocol`, `screening`, `cells`, `review`. It matches and pools nothing."""
