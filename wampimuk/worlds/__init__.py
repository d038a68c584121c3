"""Worlds: what they hold, and how they are generated, loaded and grounded."""
