"""Measure how often `codegenie mutate` is right. Run `python benchmarks/twins.py FOLDER`.

The folder is a spare copy of a library. Each of its test files becomes one requirement, and so does a twin
of the file without its assertions.
"""

from __future__ import annotations

import ast
import json
import subprocess
import sys
from collections import Counter
from pathlib import Path

_CHECKING_CONTEXTS = ("pytest.raises", "pytest.warns", "pytest.deprecated")
_IGNORE_EXCEPTIONS = "__import__('contextlib').suppress(BaseException)"


class WithoutAssertions(ast.NodeTransformer):
    """Rewrites tests so that they run the same code and check nothing."""

    def visit_Assert(self, node: ast.Assert) -> ast.AST:
        """Evaluate the condition, and ignore its value."""
        return ast.Expr(node.test)

    def visit_With(self, node: ast.With) -> ast.AST:
        """Allow the exception or warning that the block expected, without asking for it."""
        self.generic_visit(node)
        for item in node.items:
            if ast.unparse(item.context_expr).startswith(_CHECKING_CONTEXTS):
                item.context_expr = ast.parse(_IGNORE_EXCEPTIONS, mode="eval").body
                item.optional_vars = None
        return node


def add_twins(root: Path) -> None:
    """Give each test file its twin, and write a spec with a requirement for each of the two."""
    spec = []
    for number, file in enumerate(sorted(root.glob("tests/test_*.py")), 1):
        source = file.read_text("utf-8")
        twin_source = ast.unparse(WithoutAssertions().visit(ast.parse(source)))
        spec.append(write_linked(file, source, f"REAL-{number}"))
        spec.append(write_linked(file.with_stem(f"{file.stem}_twin"), twin_source, f"TWIN-{number}"))
    (root / "twins.md").write_text("".join(spec), "utf-8")
    (root / "codegenie.toml").write_text('specs = ["twins.md"]\nprefixes = ["REAL", "TWIN"]\n')


def write_linked(file: Path, source: str, requirement: str) -> str:
    """Write a test file whose tests all link one requirement. Return that requirement's line of the spec."""
    file.write_text(f"{source}\nimport pytest\npytestmark = [pytest.mark.req('{requirement}')]\n", "utf-8")
    return f"- **{requirement}** {file.name} shall hold.\n"


def main(folder: Path) -> None:
    """Print each requirement's result, and how often each result came up for real files and for twins."""
    add_twins(folder)
    command = [sys.executable, "-m", "pytest_codegenie", "mutate", "--json"]
    envelope = json.loads(subprocess.run(command, cwd=folder, stdout=subprocess.PIPE).stdout)
    rows = envelope["data"].get("requirements")
    if not rows:
        raise SystemExit(envelope["errors"])
    for row in rows:
        print(row["id"], row["result"], row["reason"])
    counts = Counter(f"{row['id'].partition('-')[0]} {row['result']}" for row in rows)
    print(envelope["data"]["mutants_run"], "mutants", counts)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
