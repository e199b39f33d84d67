"""Evidence of how the running system was pushed, and of what became of each failure."""
