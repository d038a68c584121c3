"""Worlds, trials and the Gymnasium environments."""
