"""Assert that some code never names what it must not use."""

from __future__ import annotations

import builtins
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from pytest_codegenie._util.files import relative
from pytest_codegenie._util.words import plural
from pytest_codegenie.kit.names import IMPORTED, OWN, Names, Use
from pytest_codegenie.kit.sources import SourceFile, sources_of

#: The usual ways to read a file's content.
FILE_READS = (
    "open",
    ".open",
    ".read_text",
    ".read_bytes",
    "os.fdopen",
    "os.read",
    "os.pread",
    "os.readv",
    "io.FileIO",
    "io.open_code",
    "fileinput",
    "linecache",
    "mmap",
)

_SAME_FUNCTION = ({"io.open", "open"}, {"builtins.open", "io.open"})
_RULE = re.compile(r"\.[^\W\d]\w*|[^\W\d]\w*(?:\.[^\W\d]\w*)*")


def assert_source_forbids(target: object, *forbidden: str | Iterable[str], substring: bool = False) -> None:
    """Fail if the source of a module, package, class, function or path uses any of `forbidden`.

    `"os.open"` is that function under any alias, `".read_text"` is any attribute of that name, and
    `"subprocess"` is that module. With `substring=True` each is plain text, found in comments too.
    """
    __tracebackhide__ = True
    rules = [rule for entry in forbidden for rule in ([entry] if isinstance(entry, str) else entry)]
    if not rules:
        raise ValueError("Nothing is forbidden, so this check cannot fail. Give at least one name.")
    for rule in rules:
        if not (isinstance(rule, str) and (rule if substring else _RULE.fullmatch(rule))):
            raise ValueError(
                f'{rule!r} is no name such as "os.open" or ".read". For text, pass substring=True.'
            )
    hits = [
        f"  {_shown(source.path)}:{line}: {rule}: {source.lines[line - 1].strip()}"
        for source in sources_of(target)
        for line, rule in sorted(set(_text_hits(source, rules) if substring else _name_hits(source, rules)))
        if line in source.span
    ]
    if hits:
        raise AssertionError("\n".join([f"{plural(len(hits), 'forbidden use')}:", *hits]))


def _text_hits(source: SourceFile, rules: list[str]) -> Iterator[tuple[int, str]]:
    text = "\n".join(source.lines)
    for rule in rules:
        for found in re.finditer(re.escape(rule), text):
            yield text.count("\n", 0, found.start()) + 1, rule


def _name_hits(source: SourceFile, rules: list[str]) -> Iterator[tuple[int, str]]:
    for use in Names(source.tree, source.package).uses():
        yield from ((use.line, rule) for rule in rules if _breaks(use, rule))


def _breaks(use: Use, rule: str) -> bool:
    owner, _, last = rule.rpartition(".")
    if use.attribute == last:
        # A variable's class is unknown, so `Path.open` is any `.open` that is not a module's.
        is_method = owner.rpartition(".")[2][:1].isupper() and not any(
            m.startswith(IMPORTED) for m in use.meanings
        )
        if is_method or rule.startswith(".") or (not owner and not hasattr(builtins, rule)):
            return True
    return any(_means(meaning, rule) for meaning in use.meanings)


def _means(meaning: str, rule: str) -> bool:
    if meaning.endswith("?"):
        # It may come from a star import. That is a hit only for the very name.
        return meaning[:-1] == rule
    is_instance = "()" in meaning
    meaning = meaning.replace("()", "") if not meaning.endswith("()") else ""
    if meaning in (rule, f"builtins.{rule}", f"{IMPORTED}.{rule}") or {meaning, rule} in _SAME_FUNCTION:
        return True
    if meaning.startswith(f"{rule}.") and not is_instance:
        return True
    if "." in rule:
        return meaning.endswith(f".{rule}") and (
            rule[0].isupper() or not meaning.startswith((OWN, "builtins."))
        )
    # A bare name that is no builtin means whatever this file calls so.
    return meaning == f"{OWN}.{rule}" and not hasattr(builtins, rule)


def _shown(path: Path) -> str:
    path = path.absolute()
    return relative(path, Path.cwd()) if path.is_relative_to(Path.cwd()) else str(path)
