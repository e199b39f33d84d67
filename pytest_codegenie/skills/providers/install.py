"""Put a fetched skill into a tier. Files are copied, and nothing is run."""

from __future__ import annotations

import json
import os
import posixpath
import re
import shutil
import tempfile
from contextlib import suppress
from pathlib import Path

import yaml

from pytest_codegenie._util.files import absolute, relative
from pytest_codegenie._util.hashing import content_hash_bytes
from pytest_codegenie._util.words import first_few
from pytest_codegenie.errors import CodegenieError
from pytest_codegenie.skills import frontmatter
from pytest_codegenie.skills.model import RefusedError
from pytest_codegenie.skills.providers.cache import Fetched
from pytest_codegenie.skills.providers.interface import Progress
from pytest_codegenie.skills.providers.settings import home, locked
from pytest_codegenie.skills.tiers import DEFAULT_PATHS, Tier
from pytest_codegenie.skills.walk import SKILL_FILE

#: What was installed, so that a later install can tell an edit from an older version.
RECEIPT = ".codegenie-install.json"
SCHEMA = "codegenie.skill-install/1"

_NO_EDITS = {RECEIPT, "__pycache__", ".DS_Store"}


def install(fetched: Fetched, tier: Tier, force: bool, progress: Progress) -> Path:
    """Returns the installed SKILL.md."""
    root = absolute(Path(os.path.expanduser(DEFAULT_PATHS[tier])))
    target = root / fetched.skill.name
    with locked(home() / "install.lock", progress):
        root.mkdir(parents=True, exist_ok=True)
        # Beside the tier, so that the indexer never sees half a skill.
        with tempfile.TemporaryDirectory(prefix=".installing-", dir=root.resolve().parent) as scratch:
            staged, old = Path(scratch, "new"), Path(scratch, "old")
            _stage(fetched, staged)
            hashes = _hashes(staged)
            receipt = {
                "schema": SCHEMA,
                "provider": fetched.provider,
                "commit": fetched.commit,
                "files": hashes,
            }
            (staged / RECEIPT).write_text(
                json.dumps(receipt, indent=1, sort_keys=True) + "\n", encoding="utf-8"
            )
            if os.path.lexists(target):
                if not force:
                    _refuse_if_edited(target, hashes, fetched.provider)
                target.rename(old)
            try:
                staged.rename(target)
            except BaseException:
                if os.path.lexists(old) and not os.path.lexists(target):
                    old.rename(target)
                raise
    return target / SKILL_FILE


def _stage(fetched: Fetched, staged: Path) -> None:
    skill = fetched.skill
    folder = posixpath.dirname(skill.entry_path)
    for file in skill.files:
        inside = (
            file.path.removeprefix(f"{folder}/") if file.path.startswith(f"{folder}/") or not folder else None
        )
        name = SKILL_FILE if file.path == skill.entry_path else inside or posixpath.basename(file.path)
        (staged / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(fetched.folder / file.path, staged / name)
    (staged / RECEIPT).unlink(missing_ok=True)
    entry = staged / SKILL_FILE
    entry.write_bytes(_as_skill_file(entry.read_bytes(), skill.name, skill.summary))


def _as_skill_file(content: bytes, name: str, description: str) -> bytes:
    """A manifest's entry may be plain Markdown, or carry another name. The indexer needs the skill's own."""
    text, body, keys = "", content, set[str]()
    with suppress(RefusedError):
        written, offset = frontmatter.split_whole(content)
        keys, text, body = set(frontmatter.parse(written)), written.strip("\n"), content[offset:]
        if frontmatter.read_fields(written)["id"] == name:
            return content
    added = {"name": name} | ({} if "description" in keys else {"description": description})
    # The other keys stay as text, so that `true` and `3` keep their types for other clients.
    kept = re.sub(r"(?m)^(?:id|name)[ \t]*:.*(?:\n[ \t].*)*\n?", "", f"{text}\n" if text else "")
    return f"---\n{yaml.safe_dump(added, sort_keys=False, allow_unicode=True)}{kept}---\n".encode() + body


def _refuse_if_edited(target: Path, new: dict[str, str], provider: str) -> None:
    present = _hashes(target) if target.is_dir() and not target.is_symlink() else {".": "no folder"}
    if not present or present == new:
        return
    try:
        receipt = json.loads((target / RECEIPT).read_bytes())
        if receipt["schema"] != SCHEMA:
            message = (
                f"{target / RECEIPT} is in the format {receipt['schema']}, and this version reads {SCHEMA}."
            )
            raise CodegenieError("SKILL_EDITED", message, "Upgrade pytest-codegenie, or use --force.")
        installed = dict(receipt["files"])
    except (OSError, ValueError, KeyError, TypeError):
        installed = None
    if present == installed and receipt.get("provider") != provider:
        message = f"{target} came from the provider {receipt.get('provider')}."
        raise CodegenieError(
            "SKILL_EDITED", message, "Replace it with --force, or install into another tier."
        )
    if present != installed:
        changed = sorted({name for name, _ in present.items() ^ (installed or {}).items()})
        why = (
            f"was edited ({first_few(changed)})"
            if installed
            else "exists, and no fetch is known to have made it"
        )
        raise CodegenieError(
            "SKILL_EDITED", f"{target} {why}.", "Move it away, or overwrite it with --force."
        )


def _hashes(folder: Path) -> dict[str, str]:
    def refuse(error: OSError) -> None:
        raise error

    hashes = {}
    for parent, folders, names in os.walk(folder, onerror=refuse):
        folders[:] = set(folders) - _NO_EDITS
        for path in (Path(parent, name) for name in {*names, *folders} - _NO_EDITS):
            if path.is_symlink() or not path.is_dir():
                is_plain = path.is_file() and not path.is_symlink()
                hashes[relative(path, folder)] = (
                    content_hash_bytes(path.read_bytes()) if is_plain else "no file"
                )
    return hashes
