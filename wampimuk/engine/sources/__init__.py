"""Where trials come from: drawn from a world, or read from a list."""
