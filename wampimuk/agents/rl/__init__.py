"""Situation-choosers trained by reinforcement learning."""
