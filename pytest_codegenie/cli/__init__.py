"""The `codegenie` command. Each module declares one command, calls its function, and shows the result.

A module imports its function only when it runs, so that no command pays for another's imports.
"""
