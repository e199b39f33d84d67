"""One reader per file type. Each turns a file into the blocks, rows or records that `rules` takes."""
