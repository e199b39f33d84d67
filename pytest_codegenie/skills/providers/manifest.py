"""Read one `*.skill.yaml` manifest."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cache
from typing import Any

from jsonschema import Draft202012Validator, ValidationError

from pytest_codegenie._util import safe_yaml
from pytest_codegenie._util.files import decode
from pytest_codegenie.errors import UnreadableError
from pytest_codegenie.schemas import load_schema
from pytest_codegenie.skills.frontmatter import is_skill_id
from pytest_codegenie.skills.providers.interface import ManifestInvalidError, stays_inside
from pytest_codegenie.skills.walk import SKIPPED_FOLDERS

MAX_BYTES = 2**20

_TYPE_WORDS = {"object": "a mapping", "array": "a list"}


def is_manifest(path: str) -> bool:
    return path.endswith(".skill.yaml") or path.rpartition("/")[2] == "skill.yaml"


def is_installable_name(name: str) -> bool:
    """It becomes a folder in a tier, which the indexer must not skip."""
    return (
        is_skill_id(name)
        and name.lower() not in SKIPPED_FOLDERS
        and len(name.encode(errors="replace")) <= 200
    )


def read_manifest(path: str, content: bytes) -> dict[str, Any]:
    try:
        documents = [document for document in safe_yaml.load_all(decode(content)) if document is not None]
    except UnreadableError as error:
        raise ManifestInvalidError(f"{path}:{error.line}: {error}") from error
    data: Any = documents[0] if len(documents) == 1 else None
    if not isinstance(data, dict):
        raise ManifestInvalidError(f"{path}:1: A manifest must be one YAML mapping.")
    problems = sorted(
        {problem for error in _validator().iter_errors(data) for problem in _explained(error, data)}
    )
    if problems:
        message = f"{path}:{problems[0][0]}: {'; '.join(text for _, text in problems)}."
        raise ManifestInvalidError(message, "Correct the manifest.")
    for section, key in (("entry", "path"), ("provenance", "manifest_path"), ("skill", "name")):
        written = data[section][key]
        value = data[section][key] = written.strip().removeprefix("./" if key != "name" else "")
        if not (is_installable_name(value) if key == "name" else stays_inside(value)):
            message = (
                f"{path}:{written.line}: {section}.{key} {written[:200]!r} would leave the provider's cache."
            )
            hint = (
                "Use a plain name."
                if key == "name"
                else "Give a path from the repository's root, without '..'."
            )
            raise ManifestInvalidError(message, hint)
    return data


@cache
def _validator() -> Draft202012Validator:
    return Draft202012Validator(load_schema("skill_manifest"))


def _explained(error: ValidationError, data: dict[str, Any]) -> Iterator[tuple[int, str]]:
    names, line = [str(part) for part in error.absolute_path], 1
    value: Any = data
    for part in error.absolute_path:
        line = next((getattr(key, "line", line) for key in value if key == part), line)
        value = value[part]
    schema: Any = error.schema
    if error.validator == "required":
        for key in set(schema["required"]) - value.keys():
            inner = schema["properties"][key].get("required")
            yield (
                line,
                f"{'.'.join([*names, key])} is missing"
                + (f" (it needs {', '.join(inner)})" if inner else ""),
            )
    elif value is None or value == "":
        yield line, f"{'.'.join(names)} is empty"
    else:
        wanted = (
            " or ".join(schema["enum"]) if "enum" in schema else _TYPE_WORDS.get(str(schema["type"]), "text")
        )
        yield line, f"{'.'.join(names)} must be {wanted}"
