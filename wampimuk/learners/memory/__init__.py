"""The structures in which compiled learners keep their strengths."""
