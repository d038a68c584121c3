"""One table of trials, and the simulated participants who go through it."""
