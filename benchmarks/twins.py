"""How often `codegenie mutate` is right: `python benchmarks/twins.py FOLDER`, on a spare copy of a library.

Each of its test files becomes one requirement, and so does a twin of the file without its assertions.
"""

from __future__ import annotations

import ast
import json
import subprocess
import sys
from collections import Counter
from pathlib import Path


class WithoutAssertions(ast.NodeTransformer):
    def visit_Assert(self, node: ast.Assert) -> ast.AST:
        return ast.Expr(node.test)

    def visit_With(self, node: ast.With) -> ast.AST:
        self.generic_visit(node)
        for item in node.items:
            if ast.unparse(item.context_expr).startswith(
                ("pytest.raises", "pytest.warns", "pytest.deprecated")
            ):
                item.context_expr = ast.parse(
                    "__import__('contextlib').suppress(BaseException)", mode="eval"
                ).body
                item.optional_vars = None
        return node


def add_twins(root: Path) -> None:
    names = []
    for number, file in enumerate(sorted(root.glob("tests/test_*.py")), 1):
        source = file.read_text("utf-8")
        twin = ast.unparse(WithoutAssertions().visit(ast.parse(source)))
        for kind, path, text in (("REAL", file, source), ("TWIN", file.with_stem(f"{file.stem}_twin"), twin)):
            mark = f"import pytest\npytestmark = [pytest.mark.req('{kind}-{number}')]\n"
            path.write_text(f"{text}\n{mark}", "utf-8")
            names.append(f"- **{kind}-{number}** {path.name} shall hold.\n")
    (root / "twins.md").write_text("".join(names), "utf-8")
    (root / "codegenie.toml").write_text('specs = ["twins.md"]\nprefixes = ["REAL", "TWIN"]\n')


if __name__ == "__main__":
    add_twins(folder := Path(sys.argv[1]))
    command = [sys.executable, "-m", "pytest_codegenie", "mutate", "--json"]
    envelope = json.loads(subprocess.run(command, cwd=folder, stdout=subprocess.PIPE).stdout)
    if not (rows := envelope["data"].get("requirements")):
        raise SystemExit(envelope["errors"])
    for row in rows:
        print(row["id"], row["result"], row["reason"])
    print(envelope["data"]["mutants_run"], "mutants", Counter(f"{r['id'][:4]} {r['result']}" for r in rows))
