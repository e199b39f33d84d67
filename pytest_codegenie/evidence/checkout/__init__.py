"""The files that a run began with, which tell whether two runs, or a run and a checkout, are of one code."""
