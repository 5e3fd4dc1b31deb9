"""The Python, which also makes the problem that is solved."""
