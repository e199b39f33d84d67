"""Evidence beside the test results, one folder per kind."""
