"""What its path and its first lines say about a document: is it a spec, or does it only talk about one?"""

from __future__ import annotations

import re
from enum import IntEnum
from pathlib import PurePosixPath

from pytest_codegenie.specs.discovery import USUAL_FOLDERS


class Standing(IntEnum):
    """How likely a document is to hold the definitions that count."""

    #: A fixture, a template or another project's file.
    FOREIGN = 0
    GENERATED = 1
    #: A decision record, plan, review or log.
    PAPER = 2
    UNKNOWN = 3
    #: A PRD or a design, which is the spec unless a register repeats it.
    NARRATIVE = 4
    SPEC = 5


def _words(pattern: str) -> re.Pattern[str]:
    return re.compile(rf"(?i)(?<![a-z])(?:{pattern})(?![a-z])")


_FOREIGN_FOLDER = re.compile(
    r"(?i)_*(?:fixtures?|test[-_]?data|templates?|examples?|samples?|demos?|vendor(?:ed)?|third[-_]?party"
    r"|snapshots?|golden|attic|archived?|old|legacy|deprecated|backups?|build|dist|site|htmlcov)_*"
    r"|\.(?:specify|bmad-core|github|claude|cursor)|_bmad"
)
_FOREIGN_NAME = _words("template|example|sample|old|backup|bak|copy")
_PAPER = _words(
    r"adrs?|rfcs?|decisions?|reviews?|reports?|backlog|roadmap|plans?|planning|tasks?|todo|change(?:log|s)|history"
    r"|notes|discussions?|meetings?|minutes|issues|research|proposals?|drafts?|runbooks?|status|progress|audits?"
    r"|summary|analysis|evidence|checklists?|release|prompts?"
)
_SPEC = _words(
    r"requirements?|reqs?|specs?|specifications?|srs|frs|register|anforderungen|requisitos|stories"
)
_NARRATIVE = _words("prd|brd|design|architecture|product")
_GENERATED = re.compile(
    rb"(?i)auto-?generated|automatically generated|generated (?:automatically|by|from|file|on)\b|@generated"
    rb'|do not edit(?: (?:this file )?(?:by hand|manually|directly)|[.!]|\s*$)|"generat(?:or|ed_?at)"'
)
_HEAD_BYTES = 600


def is_in_usual_folder(name: str) -> bool:
    """Return whether the file is in one of the folders that are read without configuration."""
    return name.startswith(tuple(f"{folder}/" for folder in USUAL_FOLDERS))


def is_named_for_specs(folder_name: str) -> bool:
    """Return whether a folder's name says that it holds specs."""
    return _SPEC.fullmatch(folder_name) is not None


def standing_of(name: str, content: bytes) -> Standing:
    """Return the standing of the file with this path from the project."""
    path = PurePosixPath(name)
    folders = path.parts[:-1]
    # Among specs, `templates` and `reports.md` are features.
    is_among_specs = is_in_usual_folder(name) or any(_SPEC.fullmatch(folder) for folder in folders)
    outer_folders = folders
    for index, folder in enumerate(folders):
        if _SPEC.fullmatch(folder):
            outer_folders = folders[:index]
            break
    if any(map(_FOREIGN_FOLDER.fullmatch, outer_folders)) or _is_foreign_name(path, is_among_specs):
        return Standing.FOREIGN
    if _GENERATED.search(content[:_HEAD_BYTES]) or "generated" in name.lower():
        return Standing.GENERATED
    if is_in_usual_folder(name) or (is_among_specs and not _PAPER.fullmatch(folders[-1])):
        return Standing.SPEC
    # The nearest word that says anything decides.
    for part in (path.stem, *reversed(folders)):
        if _SPEC.search(part) and not _PAPER.search(part):
            return Standing.SPEC
        if _PAPER.search(part):
            return Standing.PAPER
        if _NARRATIVE.search(part):
            return Standing.NARRATIVE
    return Standing.UNKNOWN


def _is_foreign_name(path: PurePosixPath, is_among_specs: bool) -> bool:
    if is_among_specs:
        return _FOREIGN_NAME.fullmatch(path.stem.strip("_").removeprefix("spec-")) is not None
    return _FOREIGN_NAME.search(path.stem) is not None
