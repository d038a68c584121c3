"""What can be worked out without simulating."""
