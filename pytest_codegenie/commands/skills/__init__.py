"""The `codegenie skills` commands, as functions.

Where one takes a `project_folder`, the `repo` tier is in that folder, and relative paths start there.
"""
