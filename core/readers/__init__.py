"""Files in, rows and documents out."""
