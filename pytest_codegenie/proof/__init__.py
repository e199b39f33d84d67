"""Evidence that needs extra runs of the tests."""
