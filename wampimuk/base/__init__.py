"""What every layer needs and no layer owns: errors, limits, storage, progress."""
