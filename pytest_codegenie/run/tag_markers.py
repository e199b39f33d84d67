"""Register as markers the Gherkin tags that are IDs, so that `--strict-markers` accepts them."""

from __future__ import annotations

from contextlib import suppress

import pytest

from pytest_codegenie._util.files import read_bytes
from pytest_codegenie.errors import UnreadableError
from pytest_codegenie.specs.feature_files import feature_files_below, tags_in
from pytest_codegenie.specs.ids import DEFAULT_RULES


def register_tags(config: pytest.Config) -> None:
    """Register each tag like `@REQ-1` below pytest's rootdir. No spec is read, so the shape decides."""
    names: set[str] = set()
    for path in feature_files_below(config.rootpath):
        # pytest-bdd reports the file, if a test needs it.
        with suppress(UnreadableError):
            for line in read_bytes(path).decode("utf-8-sig", "replace").splitlines():
                names.update(tags_in(line))
    for name in sorted(filter(DEFAULT_RULES.accepts, names)):
        config.addinivalue_line("markers", f"{name}: a Gherkin tag that pytest-codegenie reads as an ID.")
