"""Grounded worlds, from images and running text."""
