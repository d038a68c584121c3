"""Tests of the promises that a learner makes."""
