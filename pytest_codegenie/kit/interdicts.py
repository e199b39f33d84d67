"""Assert that some code never names what it must not use."""

from __future__ import annotations

import builtins
import re
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path

from pytest_codegenie._util.files import relative
from pytest_codegenie._util.words import plural
from pytest_codegenie.kit.names import (
    IMPORTED,
    INSTANCE,
    MAYBE,
    OWN,
    NameResolver,
    NameUse,
    looks_like_a_class,
)
from pytest_codegenie.kit.sources import TargetSource, sources_of
from pytest_codegenie.observer.signs import SIGN_EVENT, Sign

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

# Pairs of names for one function.
_SYNONYMS = ({"io.open", "open"}, {"builtins.open", "io.open"})
_IDENTIFIER = r"[^\W\d]\w*"
# `.attribute`, or a dotted name such as `os.open`.
_NAME_RULE = re.compile(rf"\.{_IDENTIFIER}|{_IDENTIFIER}(?:\.{_IDENTIFIER})*")


def assert_source_forbids(target: object, *forbidden: str | Iterable[str], substring: bool = False) -> None:
    """Fail if the source of a module, package, class, function or path uses any of `forbidden`.

    `"os.open"` is that function under any alias, `".read_text"` is any attribute of that name, and
    `"subprocess"` is that module. With `substring=True` each is plain text, found in comments too.
    """
    __tracebackhide__ = True
    sys.audit(SIGN_EVENT, Sign.SOURCE_INTERDICT)
    rules = _checked_rules(forbidden, substring)
    find_hits = _text_hits if substring else _name_hits
    hits = []
    for source in sources_of(target):
        for line, rule in sorted(set(find_hits(source, rules))):
            if line in source.span:
                hits.append(f"  {_short_path(source.path)}:{line}: {rule}: {source.lines[line - 1].strip()}")
    if hits:
        raise AssertionError("\n".join([f"{plural(len(hits), 'forbidden use')}:", *hits]))


def _checked_rules(forbidden: Iterable[str | Iterable[str]], substring: bool) -> list[str]:
    """Return the rules as one flat list. Raise if there are none, or if one could never match."""
    __tracebackhide__ = True
    rules: list[str] = []
    for entry in forbidden:
        if isinstance(entry, str):
            rules.append(entry)
        else:
            rules.extend(entry)
    if not rules:
        raise ValueError("Nothing is forbidden, so this check cannot fail. Give at least one name.")
    for rule in rules:
        is_text = isinstance(rule, str) and rule != ""
        if not is_text or not (substring or _NAME_RULE.fullmatch(rule)):
            message = f'{rule!r} is not a name such as "os.open" or ".read". For text, pass substring=True.'
            raise ValueError(message)
    return rules


def _text_hits(source: TargetSource, rules: list[str]) -> Iterator[tuple[int, str]]:
    """Yield the line and the rule of each place where a rule's text stands."""
    text = "\n".join(source.lines)
    for rule in rules:
        for found in re.finditer(re.escape(rule), text):
            yield text.count("\n", 0, found.start()) + 1, rule


def _name_hits(source: TargetSource, rules: list[str]) -> Iterator[tuple[int, str]]:
    """Yield the line and the rule of each use of a forbidden name."""
    for use in NameResolver(source.tree, source.package).uses():
        for rule in rules:
            if _forbids_attribute(rule, use) or any(_forbids(rule, meaning) for meaning in use.meanings):
                yield use.line, rule


def _forbids_attribute(rule: str, use: NameUse) -> bool:
    """Return whether a rule forbids an attribute by its name alone, whatever it is an attribute of."""
    owner, _, name = rule.rpartition(".")
    if use.attribute != name:
        return False
    if rule.startswith("."):
        return True
    if not owner:
        return not hasattr(builtins, name)
    # A variable's class is unknown, so `Path.open` is any `.open` that is not a module's.
    is_of_a_module = any(meaning.startswith(IMPORTED) for meaning in use.meanings)
    return looks_like_a_class(owner) and not is_of_a_module


def _forbids(rule: str, meaning: str) -> bool:
    """Return whether a rule forbids one of the things that a name may stand for."""
    if meaning.endswith(MAYBE):
        # It may come from a star import. That is a hit only for the very name.
        return meaning.removesuffix(MAYBE) == rule
    if meaning.endswith(INSTANCE):
        # The hit is where the class is named, not at each use of the instance.
        return False
    is_of_an_instance = INSTANCE in meaning
    meaning = meaning.replace(INSTANCE, "")
    if meaning in (rule, f"builtins.{rule}", f"{IMPORTED}.{rule}") or {meaning, rule} in _SYNONYMS:
        return True
    if meaning.startswith(f"{rule}.") and not is_of_an_instance:
        return True
    if "." not in rule:
        # A bare name that is not a builtin means whatever this file calls so.
        return meaning == f"{OWN}.{rule}" and not hasattr(builtins, rule)
    # A rule may leave out the package, as `datetime.now` does. `mine.os.open` is not `os.open`, though.
    is_imported = not meaning.startswith((OWN, "builtins."))
    return meaning.endswith(f".{rule}") and (is_imported or rule[0].isupper())


def _short_path(path: Path) -> str:
    """Return the path from the working folder if it is inside that, else the absolute one."""
    path = path.absolute()
    if path.is_relative_to(Path.cwd()):
        return relative(path, Path.cwd())
    return str(path)
