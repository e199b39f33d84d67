"""The receipt in an installed skill's folder, by which a later install tells an edit from an old version."""

from __future__ import annotations

import json
import os
from pathlib import Path
from typing import Final, Literal

from pydantic import BaseModel, Field

from pytest_codegenie._util.files import relative
from pytest_codegenie._util.hashing import content_hash_bytes
from pytest_codegenie._util.words import first_few
from pytest_codegenie.errors import CodegenieError
from pytest_codegenie.skills.model import Hash

RECEIPT_FILE = ".codegenie-install.json"
RECEIPT_FORMAT: Final = "codegenie.skill-install/1"

# These appear in a skill's folder without anyone editing it.
_IGNORED_NAMES = {RECEIPT_FILE, "__pycache__", ".DS_Store"}
# Stands in for the hash of a link or another special file, and equals no real hash.
_NOT_HASHED = "not hashed"


class InstallReceipt(BaseModel):
    """What was installed, and from where."""

    format: Literal["codegenie.skill-install/1"] = Field(default=RECEIPT_FORMAT, alias="schema")
    provider: str
    commit: str
    #: From a path in the skill's folder to the file's hash.
    files: dict[str, Hash]


def write_receipt(folder: Path, provider: str, commit: str) -> InstallReceipt:
    """Write and return the receipt for the files that are in `folder`."""
    receipt = InstallReceipt(provider=provider, commit=commit, files=_hash_files(folder))
    text = json.dumps(receipt.model_dump(by_alias=True), indent=1, sort_keys=True)
    (folder / RECEIPT_FILE).write_text(text + "\n", encoding="utf-8")
    return receipt


def check_replaceable(target: Path, new: InstallReceipt) -> None:
    """Raise `SKILL_EDITED` if replacing `target` would lose someone's work, or another provider's skill."""
    present = _hash_files(target)
    if not present or present == new.files:
        return
    hint = "Move it away, or overwrite it with --force."
    old = _read_receipt(target / RECEIPT_FILE)
    if old is None or not old.files:
        raise CodegenieError("SKILL_EDITED", f"{target} exists, and no fetch is known to have made it.", hint)
    if present != old.files:
        changed = sorted({path for path, _ in present.items() ^ old.files.items()})
        raise CodegenieError("SKILL_EDITED", f"{target} was edited ({first_few(changed)}).", hint)
    if old.provider != new.provider:
        hint = "Replace it with --force, or install into another tier or folder."
        raise CodegenieError("SKILL_EDITED", f"{target} came from the provider {old.provider}.", hint)


def _read_receipt(file: Path) -> InstallReceipt | None:
    """Return the receipt, or None if it is missing or damaged. One in another format is refused by name."""
    try:
        data = json.loads(file.read_bytes())
        if data["schema"] != RECEIPT_FORMAT:
            message = f"{file} is in the format {data['schema']}, and this version reads {RECEIPT_FORMAT}."
            raise CodegenieError("SKILL_EDITED", message, "Upgrade pytest-codegenie, or use --force.")
        return InstallReceipt.model_validate(data)
    except (OSError, ValueError, KeyError, TypeError):
        return None


def _hash_files(folder: Path) -> dict[str, str]:
    """Return the hash of each file under `folder`, by its relative path. No link is followed."""
    if folder.is_symlink() or not folder.is_dir():
        return {".": _NOT_HASHED}
    hashes = {}
    pending = [folder]
    while pending:
        with os.scandir(pending.pop()) as listing:
            entries = [entry for entry in listing if entry.name not in _IGNORED_NAMES]
        for entry in entries:
            path = Path(entry.path)
            if entry.is_dir(follow_symlinks=False):
                pending.append(path)
            elif entry.is_file(follow_symlinks=False):
                hashes[relative(path, folder)] = content_hash_bytes(path.read_bytes())
            else:
                hashes[relative(path, folder)] = _NOT_HASHED
    return hashes
