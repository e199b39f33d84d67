"""Recognise pytest's cache, wherever `cache_dir` puts it. It changes with each run, and is no input."""

from __future__ import annotations

import os
import re
from collections.abc import Collection
from pathlib import Path

_DEFAULT_FOLDER = ".pytest_cache"
# The cache keeps its values and its folders in these. What lies beside them may be the project's own.
_PARTS = ("v", "d")
# pytest leaves its tag only in a folder that it has made itself.
_MARKS = ("CACHEDIR.TAG", "v/cache/nodeids", "v/cache/lastfailed", "d/codegenie")
_KNOWN_FILE = re.compile(r"(|.*/)(?:v/cache/nodeids|v/cache/lastfailed|d/codegenie/.*)")


def is_cache_folder(folder: Path) -> bool:
    """Return whether a folder holds nothing but pytest's cache, or a part of it."""
    if folder.name == _DEFAULT_FOLDER:
        return True
    return folder.name in _PARTS and any(os.path.exists(folder.parent / mark) for mark in _MARKS)


def cache_files(root: Path, names: Collection[str]) -> set[str]:
    """Return those of the project's files that are in pytest's cache, or were when they were recorded."""
    folders: set[Path] = set()
    for name in names:
        folders.update(Path(name).parents[:-1])
    caches = {folder for folder in folders if is_cache_folder(root / folder)}
    # In a fresh checkout, only the names themselves show where the cache was.
    for name in names:
        known = _KNOWN_FILE.fullmatch(name)
        if known:
            caches.update(Path(known[1], part) for part in _PARTS)
    return {name for name in names if not caches.isdisjoint(Path(name).parents)}
