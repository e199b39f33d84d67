"""Whether tests notice broken code."""
