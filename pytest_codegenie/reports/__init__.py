"""Reports: each turns a `Trace` into one output. Nothing here decides a verdict."""
