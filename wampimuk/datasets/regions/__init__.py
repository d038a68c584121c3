"""Photographs with boxes round their objects."""
