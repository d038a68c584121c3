"""Text and visual spaces, the projectors between them, and retrieval."""
