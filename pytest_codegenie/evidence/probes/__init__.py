"""How the running system was pushed, and what became of each failure."""
