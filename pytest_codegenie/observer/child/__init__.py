"""The plugins inside the pytest and mutmut processes that our commands start.

Importing a module of this folder reads the plan that the command wrote, so nothing else may import one.

PYTEST_DONT_REWRITE
"""
