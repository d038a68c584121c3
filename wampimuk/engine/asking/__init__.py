"""Choosing what is named: the stage between showing a scene and naming something in it."""
