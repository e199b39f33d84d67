"""Find requirements in headings, paragraphs, lists and tables.

A reader produces the blocks of `model.py`. `document.py` takes them through the other modules in turn.
"""
