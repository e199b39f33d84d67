"""A scratch copy of the project, and the pytest runs that commands start to gather evidence."""
