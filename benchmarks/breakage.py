"""Break a real project in one place at a time, and compare `codegenie impact` with what a whole run loses.

    python benchmarks/breakage.py FOLDER COUNT [PYTEST_OPTION...]

The folder must be a clean git checkout whose tests run in this Python. Its files are edited and restored.
"""

from __future__ import annotations

import ast
import json
import random
import subprocess
import sys
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

_SEED = 1
_IN_A_FUNCTION = ("statement", "condition", "result", "cached")
_DATA_SUFFIXES = (".json", ".yaml", ".yml", ".csv", ".txt", ".xlsx", ".j2")


class Break(NamedTuple):
    """New content for one file."""

    kind: str
    path: str
    line: int
    content: bytes


def main() -> int:
    """Print a line for each break, and the totals. Return 1 if a lost requirement was not named."""
    root, count, options = Path(sys.argv[1]), int(sys.argv[2]), sys.argv[3:]
    trace = _whole_run(root, ["--req-code", *options])
    verified = _verified(trace)
    total = len(trace["requirements"])
    linked = sum(bool(each["tests"]) for each in trace["requirements"])
    shares = []
    losing = missing = 0
    breaks = _choose(root, trace["code_map"], count)
    for each in breaks:
        file = root / each.path
        original = file.read_bytes()
        file.write_bytes(each.content)
        try:
            named = _named(root)
            lost = verified - _verified(_whole_run(root, options))
        finally:
            file.write_bytes(original)
        losing += bool(lost)
        missing += bool(lost - named)
        if each.kind in _IN_A_FUNCTION:
            shares.append(len(named))
        missed = " ".join(sorted(lost - named))
        print(
            f"{each.kind:10} {each.path}:{each.line} names {len(named)}, loses {len(lost)} {missed}",
            flush=True,
        )
    mean = sum(shares) / len(shares)
    print(f"{len(breaks)} breaks, {losing} lose a requirement, {missing} lose one that was not named")
    print(
        f"{len(shares)} in functions name {mean:.1f} on average: {mean / total:.0%} of all {total},", end=" "
    )
    print(f"and {mean / linked:.0%} of the {linked} that have tests")
    return int(missing > 0)


def _whole_run(root: Path, options: list[str]) -> Any:
    """Return the trace of a whole run, or None if pytest does not get so far."""
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "trace.json")
        command = [sys.executable, "-m", "pytest", "--continue-on-collection-errors", "--tb=no", *options]
        subprocess.run([*command, f"--req-report=json:{file}"], cwd=root, capture_output=True)
        if not file.exists():
            return None
        return json.loads(file.read_bytes())


def _verified(trace: Any) -> set[str]:
    if trace is None:
        return set()
    return {each["key"] for each in trace["requirements"] if each["verdict"] == "verified"}


def _named(root: Path) -> set[str]:
    command = [sys.executable, "-m", "pytest_codegenie", "impact", "--base=HEAD", "--json"]
    answer = json.loads(subprocess.run(command, cwd=root, capture_output=True, check=True).stdout)
    return {each["key"] for each in answer["data"]["requirements"]}


def _choose(root: Path, code_map: Any, count: int) -> list[Break]:
    """Return breaks of the imported production code and of data: half in functions, the rest kind by kind."""
    by_kind: dict[str, list[Break]] = defaultdict(list)
    places = set(code_map["places"])
    for path, state in code_map["files"].items():
        if state["is_production"] and path in code_map["on_import"]:
            starts = {function["line"]: name for name, function in state["functions"].items()}
            for each in _breaks_of_module(path, (root / path).read_text("utf-8")):
                function = starts.get(max((line for line in starts if line <= each.line), default=0))
                # A break in a function that nothing runs would name nothing, and flatter the average.
                if each.kind not in _IN_A_FUNCTION or f"{path}::{function}" in places:
                    by_kind[each.kind].append(each)
        elif path.endswith(_DATA_SUFFIXES):
            by_kind["data"].append(Break("data", path, 1, b""))
    settings = (root / "pyproject.toml").read_bytes()
    header = b"[tool.pytest.ini_options]"
    by_kind["settings"].append(
        Break(
            "settings", "pyproject.toml", 1, settings.replace(header, header + b'\npython_classes = "None"')
        )
    )
    generator = random.Random(_SEED)
    for breaks in by_kind.values():
        generator.shuffle(breaks)
    chosen: list[Break] = []
    for kinds, wanted in ((_IN_A_FUNCTION, count // 2), (sorted(by_kind.keys() - _IN_A_FUNCTION), count)):
        while len(chosen) < wanted and any(by_kind[kind] for kind in kinds):
            chosen += [by_kind[kind].pop() for kind in kinds if by_kind[kind]][: wanted - len(chosen)]
    return chosen


def _breaks_of_module(path: str, source: str) -> Iterator[Break]:
    lines = source.encode().splitlines(keepends=True)
    for kind, node, text in _edits(ast.parse(source)):
        before = b"".join(lines[: node.lineno - 1]) + lines[node.lineno - 1][: node.col_offset]
        after = lines[node.end_lineno - 1][node.end_col_offset :] + b"".join(lines[node.end_lineno :])
        indented = text.replace("\n", "\n" + " " * node.col_offset)
        yield Break(kind, path, node.lineno, before + indented.encode() + after)


def _edits(tree: ast.Module) -> Iterator[tuple[str, Any, str]]:
    """Yield each kind of break with a node, and the text that takes its place."""
    owners: list[ast.Module | ast.ClassDef] = [node for node in tree.body if isinstance(node, ast.ClassDef)]
    for owner in [tree, *owners]:
        for node in owner.body:
            if isinstance(node, ast.Assign | ast.AnnAssign) and node.value is not None:
                yield ("constant" if owner is tree else "class-body"), node.value, "None"
            elif (
                isinstance(node, ast.Import | ast.ImportFrom) and getattr(node, "module", "") != "__future__"
            ):
                yield "top-level", node, "pass"
            elif isinstance(node, ast.FunctionDef | ast.ClassDef):
                for decorator in node.decorator_list:
                    yield "decorator", decorator, "(lambda unchanged: unchanged)"
            if isinstance(node, ast.FunctionDef):
                yield from _edits_of_function(node)
        if isinstance(owner, ast.ClassDef):
            last = owner.body[-1]
            if not getattr(last, "decorator_list", None):
                yield "override", last, f"{ast.unparse(last)}\ndef __setattr__(self, name, value): pass"


def _edits_of_function(function: ast.FunctionDef) -> Iterator[tuple[str, Any, str]]:
    is_cached = any("cache" in ast.unparse(decorator) for decorator in function.decorator_list)
    if not function.decorator_list:
        yield "deleted", function, "pass"
        yield "renamed", function, ast.unparse(function).replace(function.name, f"{function.name}_2", 1)
    for node in ast.walk(function):
        if isinstance(node, ast.Return) and node.value is not None:
            yield ("cached" if is_cached else "result"), node.value, "None"
        elif isinstance(node, ast.If):
            yield "condition", node.test, f"not ({ast.unparse(node.test)})"
        elif isinstance(node, ast.Assign | ast.AugAssign):
            yield "statement", node, "raise RuntimeError"


if __name__ == "__main__":
    sys.exit(main())
