"""What runs inside the pytest processes that we start.

The folder is copied and imported under another name, and uses nothing else of ours: the code under test
may be this very package, mutated or at an older commit.

PYTEST_DONT_REWRITE
"""
