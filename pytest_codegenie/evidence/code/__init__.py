"""The map from tests to the code that they run, and what follows from it.

`states` fingerprints files, and `edits` compares two states. `reach` says which tests an edit can affect, by
the map, the `importers` of a module and `kept_values`. `updating` adds a run to the map, and `impact` answers
for a git ref. `ranking` gives each requirement its functions.
"""
