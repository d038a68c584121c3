"""Learners, which turn trials into a lexicon."""
