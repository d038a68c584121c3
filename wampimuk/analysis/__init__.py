"""Closed forms, statistics, plots and reports."""
