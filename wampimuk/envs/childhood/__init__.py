"""A lifetime set against the clock: SimPy schedules the visits, and the kernels run the trials within them."""
