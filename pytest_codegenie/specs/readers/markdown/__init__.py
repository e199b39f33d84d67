"""Parse Markdown, and text pasted from a web page, into blocks."""
