"""Attestations: records of verification that is no test, such as an inspection."""
