"""The words that a runtime probe's marker and the `probes` settings may use."""

from itertools import chain

#: The kinds of trouble that a probe can cause, each with the shapes of entry point that it fits.
CATEGORIES = {
    "malformed-input": ("input",),
    "extreme-size": ("input", "resource"),
    "interrupted-sequence": ("sequence", "state"),
    "repeat-replay": ("sequence", "state"),
    "stale-state": ("state",),
    "dependency-failure": ("boundary",),
    "dependency-slowness": ("boundary", "resource"),
    "concurrent-actors": ("concurrency", "state"),
}
#: The kinds of entry point, in the order in which the categories name them.
SHAPES = tuple(dict.fromkeys(chain.from_iterable(CATEGORIES.values())))
#: The consequences of the highest rank.
SENSITIVE = ("security", "privacy", "auth", "billing", "retention", "permission")
#: The consequences that can be promoted, each with its rank.
FLOORS = {"user-visible": 1, "data": 2, "sensitive": 3} | dict.fromkeys(SENSITIVE, 3)
#: What a probe may say that its failure would lead to.
CONSEQUENCES = ("none", "internal", "cosmetic", "unknown", "user-visible", "data", *SENSITIVE)
