"""Claims, evidence and verdicts, and all reasoning about them. Knows no server."""
