"""Task gates: one change goes from a claim to a bundle of evidence, one checked step at a time.

`workflow` and `state` are the state machine, which needs only git and the log. `gates` runs the tests.
"""

DEFAULT_LEASE_SECONDS = 8 * 3600
#: How long one test may take at a gate.
DEFAULT_TIMEOUT_SECONDS = 300
