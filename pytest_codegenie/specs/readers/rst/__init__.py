"""Read reStructuredText, with docutils for its syntax and without Sphinx."""
