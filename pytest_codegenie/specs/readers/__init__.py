"""One reader per file type. Each parses a file into the blocks, rows or records that `rules` takes.

A reader returns None for a file that is not of its kind, and raises `UnreadableError` for a damaged one.
"""
