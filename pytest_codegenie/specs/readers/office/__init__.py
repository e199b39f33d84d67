"""Read Word and Excel files. Their libraries are the extra `office`."""
