"""Find requirements in a table, whether it is a whole spreadsheet or a part of a document."""
