"""What tracing one test file of a large suite adds, where there is no cache."""

from __future__ import annotations

import ast
import json
from functools import partial
from pathlib import Path

from benchmarks.environments import pytest_in
from benchmarks.measuring import Ratio, cost_of, cost_of_call, in_turns, require

# The shape of microsoft/apm: 28,000 tests in 20 MB, of which a few files have markers.
_FILES = 1100
_CLASSES_PER_FILE = 5
_TESTS_PER_CLASS = 5
_MARKED_FILES = 5
_MODULES = 550
_FUNCTIONS_PER_MODULE = 20
_REQUIREMENTS = _MARKED_FILES * _CLASSES_PER_FILE * _TESTS_PER_CLASS

_FUNCTION = '''

def resolve_{number}(name, options=None):
    """Return the entry of a package, as the lock file has it."""
    options = dict(options or {{}})
    if not name or name.startswith(("-", ".")):
        raise ValueError(f"{{name!r}} is not the name of a package")
    parts = [part.strip() for part in name.split("/") if part]
    return {{"name": parts[-1], "owner": parts[0], "depth": len(parts), **options}}
'''
_HEADER = '''"""Tests of how module {module} resolves packages."""

import json
from unittest.mock import MagicMock, patch

import pytest

from shop.module{module} import resolve_0, resolve_1
from tests.helpers import make_project
'''
_TEST = '''
    {decorator}
    def test_resolves_{number}(self, tmp_path):
        """A package that the manifest names is resolved, and its options are kept in the lock file."""
        from shop.module{module} import resolve_2

        project = make_project(tmp_path, name="owner/package-{number}", targets=["one", "two"])
        logger = MagicMock()
        # The manifest is read back, so that its defaults apply.
        manifest = json.loads((project / "manifest.json").read_text(encoding="utf-8"))
        with patch("os.getcwd", return_value=str(project)):
            entry = resolve_2(manifest["name"], options={{"targets": manifest["targets"]}})
        assert (entry["owner"], entry["depth"]) == ("owner", 2)
        logger.warning.assert_not_called()
'''
_HELPERS = """import json


def make_project(folder, **manifest):
    (folder / "manifest.json").write_text(json.dumps(manifest))
    return folder
"""


def run(folder: Path, runs: int) -> list[Ratio]:
    """Compare what tracing adds to a run of one file with the cost of parsing every test file once."""
    files = _write_project(folder)
    command = pytest_in("ours", "-p", "no:cacheprovider", str(files[0]))
    jobs = [
        partial(cost_of, command, folder),
        partial(cost_of, [*command, "--req-matrix", "--req-report=json"], folder),
        partial(cost_of_call, partial(_parse, files)),
    ]
    untraced, traced, parsing = in_turns(jobs, runs)
    summary = json.loads((folder / "reports/req-trace.json").read_text())["summary"]
    in_one_file = _REQUIREMENTS // _MARKED_FILES
    expected = {"incomplete": _REQUIREMENTS - in_one_file, "verified": in_one_file}
    require(summary["by_verdict"] == expected, "the other files' markers")

    least_untraced = min(cost.cpu_seconds for cost in untraced)
    added = [cost.cpu_seconds - least_untraced for cost in traced]
    title = f"Added to one file of {_FILES:,} with no cache, against parsing them all, CPU"
    return [Ratio(title, "s", [cost.cpu_seconds for cost in parsing], added, 0.5)]


def _parse(files: list[Path]) -> None:
    for file in files:
        ast.parse(file.read_bytes())


def _write_project(folder: Path) -> list[Path]:
    """Write the project, and return its test files, the marked ones first."""
    for package in ("shop", "tests"):
        (folder / package).mkdir()
        (folder / package / "__init__.py").touch()
    (folder / "pytest.ini").write_text("[pytest]\ntestpaths = tests\n")
    (folder / "codegenie.toml").write_text('specs = ["spec.md"]\n')
    items = [f"- **FS-{number}** The shop shall handle case {number}.\n" for number in range(_REQUIREMENTS)]
    (folder / "spec.md").write_text("".join(items))
    (folder / "tests/helpers.py").write_text(_HELPERS)
    functions = "".join(_FUNCTION.format(number=number) for number in range(_FUNCTIONS_PER_MODULE))
    for module in range(_MODULES):
        (folder / f"shop/module{module}.py").write_text(f"import shop.module{module // 2}\n{functions}")

    files = [folder / f"tests/test_part{index}.py" for index in range(_FILES)]
    for index, file in enumerate(files):
        file.write_text(_test_module(index))
    return files


def _test_module(index: int) -> str:
    module = index % _MODULES
    source = _HEADER.format(module=module)
    for group in range(_CLASSES_PER_FILE):
        source += f"\n\nclass TestGroup{group}:"
        for test in range(_TESTS_PER_CLASS):
            number = (index * _CLASSES_PER_FILE + group) * _TESTS_PER_CLASS + test
            decorator = '@patch("os.environ", {})'
            if index < _MARKED_FILES:
                decorator = f'@pytest.mark.req("FS-{number}")'
            source += _TEST.format(decorator=decorator, number=number, module=module)
    return source
