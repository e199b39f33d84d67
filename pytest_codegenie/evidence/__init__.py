"""Evidence beside the test results, one folder per kind.

A kind's `facts.py` is all that judging needs of it. `kinds.py` lists the kinds.
"""
