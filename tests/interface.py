"""All that we promise, one line each.

`python tests/interface.py >> fixtures/interface.txt` pins what is new. A pinned line is never changed.
"""

import dataclasses
import inspect
import re
import subprocess
import sys
from importlib import import_module
from pathlib import Path

import pydantic

from pytest_codegenie import extensions, plugin, schemas
from pytest_codegenie.cli.main import build_parser
from pytest_codegenie.config import Config

MODULES = [
    "",
    ".errors",
    ".findings",
    ".hookspecs",
    ".schemas",
    ".skills",
    ".skills.index",
    ".skills.providers",
    ".specs.model",
]
PINNED = Path(__file__).parent.parent / "fixtures/interface.txt"
STRATEGIES = ["skill_files", "skill_records", "tier_layouts"]


def parameters(function):
    """Without annotations and default values, whose spelling depends on the Python."""
    listed = [
        each.replace(annotation=each.empty, default=each.empty if each.default is each.empty else ...)
        for each in inspect.signature(function).parameters.values()
        if each.name != "self" and not each.name.startswith("_")
    ]
    return str(inspect.Signature(listed)).replace("Ellipsis", "...")


def described(name, value):
    is_ours = str(getattr(value, "__module__", "")).startswith("pytest_codegenie")
    if inspect.isfunction(value) or (inspect.ismethod(value) and is_ours):
        yield name + parameters(value)
    elif inspect.isclass(value) and is_ours:
        has_fields = dataclasses.is_dataclass(value) or issubclass(value, pydantic.BaseModel)
        is_protocol = getattr(value, "_is_protocol", False)
        yield name + (
            parameters(value) if has_fields or ("__init__" in vars(value) and not is_protocol) else ""
        )
        for member in sorted(vars(value)):
            if not member.startswith(("_", "model_", "test_")) and not (
                has_fields and member in value.__annotations__
            ):
                yield from described(f"{name}.{member}", getattr(value, member))
    else:
        yield name


def names():
    for suffix in MODULES:
        module = import_module(f"pytest_codegenie{suffix}")
        for name in [*module.__all__, *([] if suffix else STRATEGIES)]:
            yield from described(f"{module.__name__}.{name}", getattr(module, name))
    hooks = vars(import_module("pytest_codegenie.hookspecs"))
    yield from (f"hook {name}" for name in hooks if name.startswith("codegenie_"))


def in_pytest():
    def says(option):
        return subprocess.check_output([sys.executable, "-m", "pytest", option], text=True)

    yield from (f"pytest {option}" for option in re.findall(r"(?m)^  (--req-\S+)", says("--help")))
    markers = re.findall(r"(?m)^@pytest\.mark\.((?:req|probe|peak_memory)\(.*?\)):", says("--markers"))
    yield from (f"marker {marker}" for marker in markers)
    yield from (
        f"fixture {name}" for name, value in vars(plugin).items() if "Fixture" in type(value).__name__
    )


def named_values(metavar):
    """Return the fixed words of an option that takes other values too: `a` and `b` of `a|b|FOLDER`."""
    if "|" not in str(metavar):
        return []
    return [word for word in metavar.split("|") if word.islower()]


def commands(parser):
    groups = [action.choices for action in parser._actions if isinstance(action.choices, dict)]
    for inner in groups[0].values() if groups else ():
        yield from commands(inner)
    if not groups:
        for action in parser._actions:
            if "--help" not in action.option_strings:
                named = action.choices or named_values(action.metavar)
                choices = f" {'|'.join(named)}" if named else ""
                yield f"{parser.prog} {' '.join(action.option_strings) or action.metavar}{choices}"


def fields(place, schema):
    if isinstance(schema, dict):
        if "properties" in schema:
            yield f"{place}: {' '.join(schema['properties'])}"
        if "enum" in schema or "const" in schema:
            yield f"{place} = {'|'.join(map(str, schema.get('enum') or [schema['const']]))}"
    for key, inner in schema.items() if isinstance(schema, dict) else enumerate(schema):
        if isinstance(inner, dict | list):
            yield from fields(place if key in ("properties", "items") else f"{place}.{key}", inner)


def interface():
    lines = [*names(), *in_pytest(), *commands(build_parser())]
    lines += [f"setting {key}" for key in Config.__dataclass_fields__] + [
        f"report {kind}" for kind in extensions.report_formats()
    ]
    for file in sorted(Path(schemas.__path__[0]).glob("*.schema.json")):
        name = file.name.partition(".")[0]
        lines += fields(f"schema {name}", schemas.load_schema(name))
    return lines


def with_shorter_signatures(line):
    """Return the line, and the signatures that it had before each optional parameter at its end was added."""
    shorter = re.sub(r", \w+=\.\.\.\)$", ")", line)
    if shorter == line:
        return [line]
    return [line, *with_shorter_signatures(shorter)]


def promises(lines):
    """Split a schema's line into a promise for each field or choice, so that a new one is a new line."""
    single = []
    for line in lines:
        place, colon, names = line.partition(": ")
        if colon and place.startswith("schema "):
            single += [f"{place}: {name}" for name in names.split()]
        elif line.startswith("schema ") and " = " in line:
            place, _, choices = line.partition(" = ")
            single += [f"{place} = {choice}" for choice in choices.split("|")]
        else:
            single += with_shorter_signatures(line)
    return list(dict.fromkeys(single))


def pinned_promises():
    return promises(PINNED.read_text(encoding="utf-8").splitlines())


if __name__ == "__main__":
    pinned = pinned_promises()
    for promise in promises(interface()):
        if promise not in pinned:
            print(promise)
