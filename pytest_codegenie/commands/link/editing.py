"""Add markers to a Python file as whole lines, so that every other byte stays."""

from __future__ import annotations

import ast
import codecs
import difflib
import io
import re
import sys
import tokenize
from collections import defaultdict
from collections.abc import Mapping

from pytest_codegenie.commands.link.suite import Markable, PythonFile
from pytest_codegenie.errors import UnreadableError
from pytest_codegenie.markers.static.modules import parse_source
from pytest_codegenie.markers.static.values import first_line
from pytest_codegenie.observer.checks.syntax import last_name

_INDENT = re.compile(rb"[ \t\f]*")
# They count only on the first two lines.
_SHEBANG_OR_CODING = re.compile(r"#!|[ \t\f]*#.*?coding[:=]")


class CannotEditError(Exception):
    """A marker cannot be added safely. The message is a clause that says why."""


def with_markers(file: PythonFile, marker_name: str, ids: Mapping[Markable, list[str]]) -> bytes:
    """Return the file's content with a marker for each ID, and `import pytest` if needed."""
    encoding = tokenize.detect_encoding(io.BytesIO(file.content).readline)[0].removesuffix("-sig")
    body = file.content.removeprefix(codecs.BOM_UTF8)
    lines = body.splitlines(keepends=True)
    first_marked = min(first_line(definition) for definition in ids)
    earlier = [statement for statement in file.statements if (statement.end_lineno or 0) < first_marked]

    # By the number of lines that come before them.
    added: dict[int, list[bytes]] = defaultdict(list)
    mark = _name_of_mark(earlier)
    if mark is None:
        mark = "pytest.mark"
        position, texts = _import_lines(file, earlier)
        if any(each.lineno <= position < (each.end_lineno or 0) for each in earlier):
            raise CannotEditError(f"a new line would break the statement at line {position}")
        added[position] += [text.encode() + _line_end(lines, position) for text in texts]
    for definition, written_ids in ids.items():
        position = _line_for_marker(definition) - 1
        indent = _INDENT.findall(lines[position])[0]
        for written in written_ids:
            text = f"@{mark}.{marker_name}({_literal(written, file)})"
            added[position].append(
                indent + text.encode(encoding, "backslashreplace") + _line_end(lines, position)
            )

    for position in sorted(added, reverse=True):
        lines[position:position] = added[position]
    content = file.content[: len(file.content) - len(body)] + b"".join(lines)
    _check(content, file, ids)
    return content


def unified_diff(name: str, before: bytes, after: bytes) -> bytes:
    """Return the change to a file in the form that `git apply` and `patch -p1` take."""
    # For those programs only `\n` ends a line.
    sides = [io.BytesIO(content).readlines() for content in (before, after)]
    names = [f"{side}/{name}".encode(errors="surrogateescape") for side in "ab"]
    lines = []
    for line in difflib.diff_bytes(difflib.unified_diff, sides[0], sides[1], names[0], names[1]):
        lines.append(line)
        if not line.endswith(b"\n"):
            lines.append(b"\n\\ No newline at end of file\n")
    return b"".join(lines)


def _name_of_mark(statements: list[ast.stmt]) -> str | None:
    """Return how the file can write `pytest.mark` after these statements, or None if it lacks an import."""
    names = []
    for statement in statements:
        if isinstance(statement, ast.Import):
            names += [f"{each.asname or 'pytest'}.mark" for each in statement.names if each.name == "pytest"]
        elif isinstance(statement, ast.ImportFrom) and statement.module == "pytest" and not statement.level:
            names += [each.asname or "mark" for each in statement.names if each.name == "mark"]
        elif "pytest" in _names_bound_by(statement):
            raise CannotEditError(f"line {statement.lineno} gives the name pytest to something else")
    if "pytest.mark" in names:
        return "pytest.mark"
    return next(iter(names), None)


def _names_bound_by(statement: ast.stmt) -> list[str]:
    if isinstance(statement, Markable):
        return [statement.name]
    if isinstance(statement, ast.Assign):
        return [target.id for target in statement.targets if isinstance(target, ast.Name)]
    return []


def _import_lines(file: PythonFile, earlier: list[ast.stmt]) -> tuple[int, list[str]]:
    """Return how many lines come before `import pytest`, and that line with the blank ones around it.

    It goes where isort would have it: after the standard library, among other packages, before the project.
    """
    position = 0
    for index, statement in enumerate(earlier):
        is_docstring = index == 0 and isinstance(statement, ast.Expr)
        if is_docstring or _package_of(statement) in sys.stdlib_module_names:
            position = statement.end_lineno or 0
        elif position and _imports_other_package(statement, file):
            return _place_among_packages(file, earlier[index:]), ["import pytest"]
        else:
            break
    if position:
        return position, ["", "import pytest"]

    first = file.statements[0]
    if not isinstance(first, Markable):
        if first.lineno == 1 and earlier and file.content.startswith(codecs.BOM_UTF8):
            # The first line has the BOM, and would change if it moved down.
            return first.end_lineno or 1, ["import pytest"]
        return first.lineno - 1, ["import pytest"]
    # The comments right above a test stay with it.
    position = first_line(first) - 1
    while position and file.lines[position - 1].strip():
        if position <= 2 and _SHEBANG_OR_CODING.match(file.lines[position - 1]):
            break
        position -= 1
    return position, ["import pytest", "", ""]


def _place_among_packages(file: PythonFile, statements: list[ast.stmt]) -> int:
    """Return the position after the opening `import x` lines that sort before pytest, or before them all."""
    position = statements[0].lineno - 1
    for statement in statements:
        sorts_before = isinstance(statement, ast.Import) and _package_of(statement).lower() < "pytest"
        if not sorts_before or not _imports_other_package(statement, file):
            break
        position = statement.end_lineno or 0
    return position


def _package_of(statement: ast.stmt) -> str:
    """Return the top-level package that a statement imports by its full name, or an empty string."""
    if isinstance(statement, ast.Import):
        return statement.names[0].name.partition(".")[0]
    if isinstance(statement, ast.ImportFrom) and statement.module and not statement.level:
        return statement.module.partition(".")[0]
    return ""


def _imports_other_package(statement: ast.stmt, file: PythonFile) -> bool:
    """Return whether a statement imports a package that no folder between the file and the project holds."""
    package = _package_of(statement)
    if not package:
        return False
    folders = file.path.parents[: file.name.count("/") + 1]
    names = (package, f"{package}.py", f"src/{package}")
    return not any((folder / name).exists() for folder in folders for name in names)


def _line_for_marker(definition: Markable) -> int:
    """Return the line that a marker goes above: the first, since a decorator may drop the marks below it."""
    for decorator in definition.decorator_list:
        # These two give no function that could be marked.
        if last_name(decorator) not in ("staticmethod", "classmethod"):
            return decorator.lineno
    return definition.lineno


def _line_end(lines: list[bytes], position: int) -> bytes:
    """Return the line end of the line at a position, or of the one before if it has none."""
    for line in (lines[position], lines[position - 1]):
        end = line[len(line.rstrip(b"\r\n")) :]
        if end:
            return end
    return b"\n"


def _literal(text: str, file: PythonFile) -> str:
    """Return a string literal, in the quotes that the file has more of."""
    code = file.text.replace('"""', "")
    if code.count("('") > code.count('("') or '"' in text or "'" in text:
        return repr(text)
    return f'"{repr(text)[1:-1]}"'


def _check(content: bytes, file: PythonFile, ids: Mapping[Markable, list[str]]) -> None:
    """Raise unless the new content is valid Python, in which just those definitions have more decorators."""
    try:
        after = _decorator_counts(parse_source(content), {})
    except UnreadableError as error:
        raise CannotEditError(f"a new line would break the statement at line {error.line}") from error
    added = {definition.lineno: len(written) for definition, written in ids.items()}
    if after != _decorator_counts(parse_source(file.content), added):
        raise CannotEditError("a marker would not land on its test")


def _decorator_counts(tree: ast.Module, added: Mapping[int, int]) -> list[int]:
    """Return how many decorators each function and class has, with those that are `added` at its line."""
    counts = []
    for node in ast.walk(tree):
        if isinstance(node, Markable):
            counts.append(len(node.decorator_list) + added.get(node.lineno, 0))
    return counts
