"""Record what each test touches: the project's lines and files, and what cannot be seen past.

`lines` gets the lines from coverage.py, `imports` says when a module's own code runs, and `recorder` is the
pytest plugin that shares it all out.
"""
