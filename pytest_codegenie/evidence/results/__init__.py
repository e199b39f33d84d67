"""Each requirement's last result, for `codegenie show`. No verdict or gate rests on it.

A run keeps its results in pytest's cache (`keeping`, `store`). `latest` finds the newest one, there or in a
trace, and says what has outdated it.
"""
