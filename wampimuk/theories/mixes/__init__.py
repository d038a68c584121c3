"""Solvers for the best fixed mix of situations."""
