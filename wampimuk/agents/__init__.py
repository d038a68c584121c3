"""Choosers of situations, and learners of words."""
