"""What a marker claims, read from its arguments or from source that is never imported."""
