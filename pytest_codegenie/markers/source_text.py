"""What a Python file's text shows without parsing."""

from __future__ import annotations

import re

from pytest_codegenie.markers.claims import ADDS_MARKS

_STRING_OR_COMMENT = re.compile(
    r'"""[^"\\]*(?:(?:\\.|"(?!""))[^"\\]*)*"""'
    r"|'''[^'\\]*(?:(?:\\.|'(?!''))[^'\\]*)*'''"
    r'|"[^"\\\n]*(?:\\.[^"\\\n]*)*"'
    r"|'[^'\\\n]*(?:\\.[^'\\\n]*)*'"
    r"|#[^\n]*",
    re.DOTALL,
)
# `mark` is handed on, so that it may be known by another name. `from pytest import mark` does not do that.
_MARK_ON_ITS_OWN = r"mark\b(?<!\wmark)(?![\s\\]*\.)(?:(?<!import mark)|(?= as ))"
_FROM_IMPORT = re.compile(
    r"from[ \t]*([. ]*[\w.]*)[ \t\\\r\n]*\bimport\b[ \t]*(\((?:[^)#]|#.*)*|(?:.*\\\r?\n)*.*)"
)
_PLAIN_IMPORT = re.compile(r"import(?<![\w.] import)[ \t]+([\w., \t\\]+(?:(?<=\\)\r?\n[\w., \t\\]+)*)")
_DOTTED_NAME = re.compile(r"[\w.]+")


def _code_of(source: bytes) -> str:
    """Return the source without its strings and comments."""
    return _STRING_OR_COMMENT.sub("", source.decode("utf-8", "replace"))


def comments_in(code: str) -> list[str]:
    """Return the comments of some whole statements."""
    return [found for found in _STRING_OR_COMMENT.findall(code) if found.startswith("#")]


def names_a_marker(source: bytes, marker_names: frozenset[str]) -> bool:
    """Return whether the source could make one of the markers without the help of another module."""
    pattern = rf"mark[\s\\]*\.[\s\\]*(?:{'|'.join(sorted(marker_names))})\b"
    if b"pytest" in source or b"mark as " in source:
        pattern += f"|{_MARK_ON_ITS_OWN}"
    return bool(re.search(pattern.encode(), source) and re.search(pattern, _code_of(source)))


def may_add_marks(source: bytes) -> bool:
    """Return whether the source may have a call that adds a mark to a test."""
    return any(call.encode() in source for call in ADDS_MARKS)


def names_of_module(file: str) -> list[str]:
    """Return the names under which a file may be imported, since any folder above it may be on the path.

    `package.*` stands for a plain import of a package above it, which then has it as an attribute.
    """
    parts = file.removesuffix(".py").split("/")
    if parts[-1] == "__init__":
        parts.pop()
    names = [".".join(parts)]
    for start in range(len(parts)):
        names.append(".".join(parts[start:]))
        names += [".".join([*parts[start:end], "*"]) for end in range(start + 1, len(parts))]
    return names


def imported_names(file: str, source: bytes) -> set[str]:
    """Return what a file imports, in the terms of `names_of_module`, and perhaps more."""
    text = source.decode("utf-8", "replace")
    names = set()
    for module, members in set(_FROM_IMPORT.findall(text)):
        module = module.replace(" ", "")
        relative = module.lstrip(".")
        level = len(module) - len(relative)
        if level:
            module = ".".join([*file.split("/")[:-level], relative]).strip(".")
        names.add(module)
        names.update(f"{module}.{member}".lstrip(".") for member in _DOTTED_NAME.findall(members))
    for modules in set(_PLAIN_IMPORT.findall(text)):
        for module in _DOTTED_NAME.findall(modules):
            names.update((module, f"{module}.*", module.partition(".")[0]))
    return names
