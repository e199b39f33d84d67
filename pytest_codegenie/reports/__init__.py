"""A `Trace` to one output. Nothing here decides a verdict."""
