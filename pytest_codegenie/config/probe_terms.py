"""The closed vocabulary of runtime probes."""

#: Each with the shapes of entry point that it fits.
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
SHAPES = tuple(dict.fromkeys(shape for shapes in CATEGORIES.values() for shape in shapes))
SENSITIVE = ("security", "privacy", "auth", "billing", "retention", "permission")
#: The consequences that can be promoted, by rank.
FLOORS = {"user-visible": 1, "data": 2, "sensitive": 3} | dict.fromkeys(SENSITIVE, 3)
CONSEQUENCES = ("none", "internal", "cosmetic", "unknown", "user-visible", "data", *SENSITIVE)
