"""Write a set of files as the fewest folders, globs and paths that read nothing else."""

from __future__ import annotations

import glob
from collections import defaultdict
from collections.abc import Iterable
from pathlib import PurePosixPath

from pytest_codegenie._util.words import natural_key
from pytest_codegenie.commands.init.standing import is_named_for_specs

_FEWEST_FOR_A_GLOB = 2


def shortest_paths(chosen: set[str], left_out: Iterable[str], files: list[str]) -> list[str]:
    """Return entries for the `specs` setting. A folder or a glob also takes in the next spec that is added.

    `files` are all the documents of the project, and `left_out` those that must not be read.
    """
    unwanted = set(left_out)
    counts: dict[PurePosixPath, list[int]] = defaultdict(lambda: [0, 0])
    mixed = {PurePosixPath("."), PurePosixPath("docs")}
    for name in files:
        for folder in PurePosixPath(name).parents:
            counts[folder][name in chosen] += 1
            if name in unwanted:
                mixed.add(folder)
    for folder, (others, specs) in counts.items():
        if others >= specs:
            mixed.add(folder)
    folders = {name: _widest_folder(PurePosixPath(name), mixed, counts) for name in chosen}
    alone = [name for name, folder in folders.items() if folder is None or counts[folder][True] == 1]
    entries = {str(folders[name]) for name in chosen.difference(alone)}
    for entry in _as_globs(alone, [name for name in files if name not in chosen]):
        entries.add(str(folders.get(entry) or entry))
    outermost = [entry for entry in entries if not any(entry.startswith(f"{other}/") for other in entries)]
    return sorted(outermost, key=natural_key)


def _widest_folder(
    path: PurePosixPath, mixed: set[PurePosixPath], counts: dict[PurePosixPath, list[int]]
) -> PurePosixPath | None:
    """Return the folder that holds the most specs around this one, and little else."""
    best = None
    for folder in path.parents:
        if folder in mixed:
            continue
        if best is None or counts[folder][True] > counts[best][True] or is_named_for_specs(folder.name):
            best = folder
    return best


def _as_globs(names: list[str], others: list[str]) -> set[str]:
    """Return the names, with `specs/*/spec.md` or `reqs/*.md` in place of those that it matches alone."""
    entries = set()
    remaining = set(names)
    for glob_of in (_in_any_folder, _with_any_stem):
        groups = defaultdict(list)
        for name in remaining:
            groups[glob_of(PurePosixPath(name))].append(name)
        taken = {glob_of(PurePosixPath(name)) for name in others}
        for pattern, members in groups.items():
            if pattern and pattern not in taken and len(members) >= _FEWEST_FOR_A_GLOB:
                entries.add(pattern)
                remaining.difference_update(members)
    return entries | remaining


def _in_any_folder(path: PurePosixPath) -> str:
    if len(path.parts) < 3:
        return ""
    return f"{glob.escape(str(path.parent.parent))}/*/{glob.escape(path.name)}"


def _with_any_stem(path: PurePosixPath) -> str:
    if len(path.parts) < 2:
        return ""
    return f"{glob.escape(str(path.parent))}/*{path.suffix}"
