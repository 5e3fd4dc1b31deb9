"""The mathematics: from a primal to its dual."""
