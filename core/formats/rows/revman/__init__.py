"""RevMan's files. Each is read into a data package's rows with their settings, and `analyses` gives those claims."""
