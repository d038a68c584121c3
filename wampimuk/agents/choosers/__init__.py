"""Agents that choose situations by a rule."""
