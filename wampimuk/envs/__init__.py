"""The Gymnasium environments and tasks, and the SimPy childhood."""
