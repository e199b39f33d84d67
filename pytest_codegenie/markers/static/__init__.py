"""What markers claim, read from source that is never imported."""
