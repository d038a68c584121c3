"""Simulate word learning, and set learning times beside theory."""

__version__ = "0.1.0"
