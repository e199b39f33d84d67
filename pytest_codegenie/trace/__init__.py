"""From facts to verdicts and gates. Nothing here reads or writes a file, or changes an argument.

`facts.py` holds what is known, `judging.py` makes a `Trace` of it, and `gates/` pass or fail that.
"""
