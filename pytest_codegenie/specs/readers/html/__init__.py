"""Read HTML, as Confluence, Notion, pandoc, Sphinx and Word export it."""
