"""Files that people bring, read into plain arrays."""
