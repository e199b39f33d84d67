"""The lock: whether a requirement and its tests are still what was reviewed."""
