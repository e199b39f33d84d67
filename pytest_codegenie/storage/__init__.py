"""Versioned files: their formats, and how they are read and written."""
