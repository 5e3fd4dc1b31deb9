"""Bounds on the distance from the optimum, and polish, for the problems that are not the SVM."""
