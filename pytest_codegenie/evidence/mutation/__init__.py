"""Evidence of whether each requirement's tests notice broken code.

`updating` runs the tests on the unchanged code (`baseline`) and on each mutant (`mutmut_run`), judges what
they did (`judging`), and keeps the results (`store`) with the fingerprints of all that they rest on.
"""
