"""A baseline: what a run verified and covered, cut down to what a later run must keep."""
