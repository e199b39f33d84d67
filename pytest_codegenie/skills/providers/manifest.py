"""Read and check one `*.skill.yaml` manifest."""

from __future__ import annotations

import posixpath
from collections.abc import Iterable
from functools import cache
from typing import Any

from jsonschema import Draft202012Validator, ValidationError

from pytest_codegenie._util import safe_yaml
from pytest_codegenie._util.files import decode_unicode
from pytest_codegenie.errors import UnreadableError
from pytest_codegenie.schemas import load_schema
from pytest_codegenie.skills.frontmatter import is_skill_id
from pytest_codegenie.skills.providers.interface import MIB, ManifestInvalidError, stays_inside
from pytest_codegenie.skills.walk import SKIPPED_FOLDERS

MAX_MANIFEST_BYTES = MIB

_MAX_NAME_BYTES = 200
_TYPE_WORDS = {"object": "a mapping", "array": "a list"}


def is_manifest(path: str) -> bool:
    """Return whether a repository's file is named as a manifest."""
    return path.endswith(".skill.yaml") or posixpath.basename(path) == "skill.yaml"


def is_installable_name(name: str) -> bool:
    """Return whether a skill's name can be that of a folder in a tier, which the indexer will not skip."""
    return (
        is_skill_id(name)
        and name.lower() not in SKIPPED_FOLDERS
        and len(name.encode(errors="replace")) <= _MAX_NAME_BYTES
    )


def read_manifest(path: str, content: bytes) -> dict[str, Any]:
    """Return a manifest's data, with its name and paths tidied. Raise `ManifestInvalidError` if it is bad."""
    manifest = _parse(path, content)
    _check_against_schema(path, manifest)

    for section, key in (("entry", "path"), ("provenance", "manifest_path")):
        written = manifest[section][key]
        manifest[section][key] = written.strip().removeprefix("./")
        if not stays_inside(manifest[section][key]):
            hint = "Give a path from the repository's root, without '..'."
            raise _would_leave_cache(path, f"{section}.{key}", written, hint)

    name = manifest["skill"]["name"]
    if not is_installable_name(name.strip()):
        raise _would_leave_cache(path, "skill.name", name, "Use a plain name.")
    manifest["skill"]["name"] = name.strip()
    return manifest


def _parse(path: str, content: bytes) -> dict[Any, Any]:
    """Return the one YAML mapping that a manifest must be. Its keys and strings know their `line`."""
    try:
        documents = safe_yaml.load_all(decode_unicode(content))
    except UnreadableError as error:
        raise ManifestInvalidError(f"{path}:{error.line}: {error}") from error
    documents = [document for document in documents if document is not None]
    if len(documents) != 1 or not isinstance(documents[0], dict):
        raise ManifestInvalidError(f"{path}:1: A manifest must be one YAML mapping.")
    return documents[0]


def _would_leave_cache(path: str, field: str, written: Any, hint: str) -> ManifestInvalidError:
    """Return the error for a name or path that is not safe to join to a folder."""
    message = f"{path}:{written.line}: {field} {written[:200]!r} would leave the provider's cache."
    return ManifestInvalidError(message, hint)


@cache
def _validator() -> Draft202012Validator:
    return Draft202012Validator(load_schema("skill_manifest"))


def _check_against_schema(path: str, manifest: dict[str, Any]) -> None:
    """Raise one error that lists every missing or wrong field, at the line of the first."""
    problems = set()
    for error in _validator().iter_errors(manifest):
        line = _line_of(error.absolute_path, manifest)
        for problem in _explain(error):
            problems.add((line, problem))
    if problems:
        first_line, _ = min(problems)
        listed = "; ".join(problem for _, problem in sorted(problems))
        raise ManifestInvalidError(f"{path}:{first_line}: {listed}.", "Correct the manifest.")


def _line_of(steps: Iterable[str | int], manifest: dict[str, Any]) -> int:
    """Return the line of the last key among the steps that lead to a value."""
    line = 1
    value: Any = manifest
    for step in steps:
        for key in value:
            if key == step:
                line = key.line
        value = value[step]
    return line


def _explain(error: ValidationError) -> list[str]:
    """Return a schema violation in plain words: one problem for each field that it concerns."""
    steps = [str(step) for step in error.absolute_path]
    schema: Any = error.schema
    value: Any = error.instance
    if error.validator == "required":
        missing = [key for key in schema["required"] if key not in value]
        return [_explain_missing(".".join([*steps, key]), schema["properties"][key]) for key in missing]
    field = ".".join(steps)
    if value is None or value == "":
        return [f"{field} is empty"]
    if "enum" in schema:
        return [f"{field} must be {' or '.join(schema['enum'])}"]
    return [f"{field} must be {_TYPE_WORDS.get(str(schema['type']), 'text')}"]


def _explain_missing(field: str, schema: dict[str, Any]) -> str:
    if schema.get("required"):
        return f"{field} is missing (it needs {', '.join(schema['required'])})"
    return f"{field} is missing"
