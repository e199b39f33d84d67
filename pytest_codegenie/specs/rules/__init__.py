"""The rules that find requirements in blocks, rows and records, whatever file they came from."""
