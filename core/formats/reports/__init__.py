"""A written report, described once in `blocks`, and saved as Word or as one HTML file."""
