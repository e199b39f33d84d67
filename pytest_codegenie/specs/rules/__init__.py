"""The rules that find requirements, whatever type of file they came from.

A reader parses its file into one of three shapes, and calls one function to get a `Document`:

- headings, paragraphs, lists and tables: `blocks.document.document_from_blocks`
- the rows of a spreadsheet: `tables.document.document_from_rows`
- nested lists and mappings: `records.document_from_records`

Each of those collects `SpecEntry` objects and ends in `document.document_from_entries`. The reader of a
format that already says what its requirements are makes the entries itself.
"""
