"""The text and the LaTeX."""
