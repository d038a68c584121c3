"""The trial loop and all that it calls by address: sources of trials, askers, the judge and observers."""
