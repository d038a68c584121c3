"""Simulations, sweeps, stored results and the papers' replications."""
