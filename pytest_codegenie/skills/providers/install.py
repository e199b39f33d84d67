"""Put a fetched skill into a tier or another folder. Files are copied, and nothing is run."""

from __future__ import annotations

import os
import posixpath
import re
import shutil
import tempfile
from contextlib import suppress
from pathlib import Path

import yaml

from pytest_codegenie._util.progress import Progress
from pytest_codegenie.errors import CodegenieError
from pytest_codegenie.skills.fences import split_file
from pytest_codegenie.skills.frontmatter import parse_frontmatter, skill_fields
from pytest_codegenie.skills.model import RefusedError
from pytest_codegenie.skills.providers.cache import FetchedSkill
from pytest_codegenie.skills.providers.home import codegenie_home, write_lock
from pytest_codegenie.skills.providers.receipt import RECEIPT_FILE, check_replaceable, write_receipt
from pytest_codegenie.skills.walk import SKILL_FILE, STAGING_PREFIX

# A frontmatter's `id` or `name` entry, with the indented lines that continue it.
_ID_OR_NAME_ENTRY = re.compile(r"(?m)^(?:id|name)[ \t]*:.*(?:\n[ \t].*)*\n?")


def install_skill(fetched: FetchedSkill, skills_folder: Path, force: bool, progress: Progress) -> Path:
    """Copy a skill into a folder, and return its SKILL.md there. Only `force` overwrites an edited skill."""
    target = skills_folder / fetched.skill.name
    with write_lock(codegenie_home() / "install.lock", progress):
        skills_folder.mkdir(parents=True, exist_ok=True)
        # Not beside the folder: its parent may be read-only, or on another file system.
        with tempfile.TemporaryDirectory(prefix=STAGING_PREFIX, dir=skills_folder) as scratch:
            staged = Path(scratch, "new")
            _copy_files(fetched, staged)
            receipt = write_receipt(staged, fetched.provider, fetched.commit)
            if os.path.lexists(target) and not force:
                check_replaceable(target, receipt)
            _move_into_place(staged, target, backup=Path(scratch, "old"))
    return target / SKILL_FILE


def check_holds_no_other_work(target: Path) -> None:
    """Refuse a target that is something other than a skill, such as a project's own `docs` folder."""
    if not os.path.exists(target) or any(
        os.path.lexists(target / name) for name in (SKILL_FILE, RECEIPT_FILE)
    ):
        return
    if target.is_file() or any(target.glob("*")):
        hint = "Move it away, or install into another folder. --force replaces only skills."
        raise CodegenieError("SKILL_EDITED", f"{target} exists, and is not a skill.", hint)


def _copy_files(fetched: FetchedSkill, staged: Path) -> None:
    """Fill `staged` with the skill's files, laid out as a skill's folder."""
    skill = fetched.skill
    for file in skill.files:
        copy = staged / _installed_path(file.path, skill.entry_path)
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(fetched.folder / file.path, copy)
    # The provider's repository may hold a receipt of its own.
    (staged / RECEIPT_FILE).unlink(missing_ok=True)
    entry = staged / SKILL_FILE
    entry.write_bytes(_as_skill_file(entry.read_bytes(), skill.name, skill.summary))


def _installed_path(path: str, entry_path: str) -> str:
    """Return where a file of the repository goes within the installed skill's folder."""
    if path == entry_path:
        return SKILL_FILE
    folder = posixpath.dirname(entry_path)
    if not folder or path.startswith(f"{folder}/"):
        return path.removeprefix(f"{folder}/")
    # A manifest may be outside its entry's folder.
    return posixpath.basename(path)


def _as_skill_file(content: bytes, name: str, description: str) -> bytes:
    """Return an entry file with a frontmatter that gives the indexer the skill's own name.

    A manifest's entry may be plain Markdown, or carry another name.
    """
    try:
        text, body_offset = split_file(content)
        frontmatter = parse_frontmatter(text)
    except RefusedError:
        return _join_skill_file({"name": name, "description": description}, "", content)
    with suppress(RefusedError):
        if skill_fields(frontmatter)["id"] == name:
            return content
    added = {"name": name}
    if "description" not in frontmatter:
        added["description"] = description
    # The other keys stay as text, so that `true` and `3` keep their types for other clients.
    kept = _ID_OR_NAME_ENTRY.sub("", text.strip("\n") + "\n")
    return _join_skill_file(added, kept, content[body_offset:])


def _join_skill_file(added: dict[str, str], kept: str, body: bytes) -> bytes:
    """Return a SKILL.md whose frontmatter has the `added` keys, and then the `kept` lines."""
    added_lines = yaml.safe_dump(added, sort_keys=False, allow_unicode=True)
    return f"---\n{added_lines}{kept}---\n".encode() + body


def _move_into_place(staged: Path, target: Path, backup: Path) -> None:
    """Rename `staged` to `target`. What was there goes to `backup`, and comes back if that fails."""
    if os.path.lexists(target):
        target.rename(backup)
    try:
        staged.rename(target)
    except BaseException:
        if os.path.lexists(backup) and not os.path.lexists(target):
            backup.rename(target)
        raise
