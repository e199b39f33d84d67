"""Write a task's bundle, and keep those that were written in step with the task."""

from __future__ import annotations

import json
from dataclasses import asdict
from pathlib import Path

from pytest_codegenie.evidence.mutation.fingerprints import read_file
from pytest_codegenie.tasks.bundle import Bundle, build_bundle
from pytest_codegenie.tasks.bundle_markdown import render_bundle
from pytest_codegenie.tasks.checkpoint import is_bundle
from pytest_codegenie.tasks.events import Bundled
from pytest_codegenie.tasks.status import TaskStatus


def bundle_contents(bundle: Bundle, folder: Path) -> dict[Path, bytes]:
    """Return the bundle's two files in a folder, each with its content."""
    texts = {
        folder / f"{bundle.task_id}.json": json.dumps(asdict(bundle), indent=2) + "\n",
        folder / f"{bundle.task_id}.md": render_bundle(bundle),
    }
    return {file: text.encode(errors="backslashreplace") for file, text in texts.items()}


def overtaken_bundles(root: Path, status: TaskStatus) -> dict[Path, bytes]:
    """Return the written bundles of this very tree that no longer say what is known, with what they should.

    A bundle of another tree is the record of that one, and stays.
    """
    folders: set[Path] = set()
    for bundled in status.task.history(Bundled):
        folders.update((root / name).parent for name in bundled.files)
    overtaken = {}
    for folder in sorted(folders):
        if status.checkpoint.tree_fingerprint.encode() not in read_file(folder / f"{status.task.id}.json"):
            continue
        for file, content in bundle_contents(build_bundle(status), folder).items():
            if is_bundle(file) and read_file(file) != content:
                overtaken[file] = content
    return overtaken
