"""Catalog and results to verdicts and gates. Pure functions."""
