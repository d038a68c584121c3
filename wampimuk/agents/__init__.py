"""Choosers of situations, askers, and reinforcement learning."""
