"""Whether new tests failed before the change."""
