"""Joins names to classes."""
