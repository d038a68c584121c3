"""The parts of `evaluate`: playing episodes, measuring the times that scale a score, and scoring."""
