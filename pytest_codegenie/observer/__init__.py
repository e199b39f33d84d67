"""Watch pytest from inside its process, and say what became of each test.

A traced run and the runs that our commands start share the modules at the top. Those in `child/` work only
in a process that a command started.

For such a process the folder is copied and imported under another name, and so it uses nothing else of ours:
the code under test may be this very package, mutated or at an older commit.

PYTEST_DONT_REWRITE
"""
