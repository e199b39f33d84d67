"""The results of other test runners, from their JUnit XML."""
