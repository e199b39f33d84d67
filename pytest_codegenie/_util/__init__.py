"""Plumbing that knows nothing of requirements: files, git, hashing, YAML, the cache and scratch folders."""
