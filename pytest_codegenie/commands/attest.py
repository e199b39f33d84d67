"""`codegenie attest`: record a verification that is no test."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import UTC, date, datetime
from pathlib import Path
from typing import Literal, get_args

from pytest_codegenie import extensions
from pytest_codegenie._util import cache, git
from pytest_codegenie._util.clock import timestamp
from pytest_codegenie._util.files import absolute, relative
from pytest_codegenie._util.words import first_few
from pytest_codegenie.config import Project
from pytest_codegenie.errors import UsageError
from pytest_codegenie.evidence.attestations.matching import Matcher
from pytest_codegenie.evidence.attestations.store import (
    ATTESTATION_FORMAT,
    AttestedMethod,
    Record,
    read_records,
    write_record,
)
from pytest_codegenie.evidence.attestations.watching import fingerprint_of, watched_files
from pytest_codegenie.specs.loading import load_catalog
from pytest_codegenie.specs.lookup import Item, Lookup, Unresolved
from pytest_codegenie.specs.model import Case, Catalog, Requirement
from pytest_codegenie.trace.attested import may_be_attested

_METHODS: tuple[AttestedMethod, ...] = get_args(AttestedMethod)


@dataclass
class AttestResult:
    """What was recorded, and where."""

    key: str
    method: AttestedMethod
    result: str
    #: The new file, from the project.
    record: str
    #: The names of the earlier records that it replaces. They stay where they are.
    supersedes: list[str]
    warnings: list[str] = field(default_factory=list)


def attest(
    project: Project,
    written: str,
    *,
    result: Literal["pass", "fail"],
    by: str,
    note: str,
    method: AttestedMethod | None = None,
    files: Sequence[str] = (),
    watch: Sequence[str] = (),
    expires: date | None = None,
    paths: Sequence[str] = (),
    base: Path | None = None,
) -> AttestResult:
    """Record a result for the requirement or planned case that an ID names, written as in a marker.

    `paths` replace the project's specs. They, `files` and `watch` start at `base`, else at the project.
    """
    root = project.root
    base = base or root
    catalog = load_catalog(project, extensions.spec_readers(), paths, base, cache.default_folder(root))
    item = _item_named(written, catalog)
    matcher = Matcher(project, catalog.requirements, catalog.cases)
    earlier = {name: each for name, each in read_records(root).items() if matcher.subject_of(each) is item}
    allowed = _allowed_methods(item, matcher.requirements_of(item))
    method = method or _default_method(item, allowed, result)
    # A case is carried out or not, by whatever method.
    replaced = [name for name, each in earlier.items() if each.method == method or isinstance(item, Case)]

    globs = [_in_project(glob, base, root) for glob in watch]
    record = Record(
        schema=ATTESTATION_FORMAT.schema,
        id=item.name_in_file if isinstance(item, Requirement) else item.id,
        spec=item.source.path,
        method=method,
        result=result,
        by=by.strip(),
        at=timestamp(),
        note=note.strip(),
        requirement=matcher.substance_of(item),
        expires=expires,
        supersedes=[name.rpartition("/")[2] for name in replaced],
        files=_fingerprints([_in_project(name, base, root) for name in files], root),
        watch=globs,
        watched=_fingerprints(_matches_of_each(globs, root), root),
    )
    path = write_record(root, record)
    answer = AttestResult(item.key, method, result, path, record.supersedes)
    if result == "pass":
        answer.warnings += _why_it_is_not_enough(item, method, allowed)
    if expires and expires < datetime.now(UTC).date():
        answer.warnings.append(f"It expired on {expires}, so it is out of date already.")
    ignored = git.ignored_among(root, [path, *record.files, *record.watched])
    if ignored:
        answer.warnings.append(f"git ignores {first_few(sorted(ignored))}, which other checkouts will lack.")
    return answer


def _item_named(written: str, catalog: Catalog) -> Item:
    answers = Lookup(catalog).resolve(written, None)
    if len(answers) > 1:
        raise UsageError(f"{written!r} names several IDs.", "Attest them one by one.")
    item = answers[0]
    if isinstance(item, Unresolved):
        raise UsageError(item.message)
    if item not in catalog.items:
        raise UsageError(f"{item.key} is a part of a requirement.", "Attest the whole one.")
    if isinstance(item, Case) and not any(item.key in each.cases for each in catalog.requirements):
        raise UsageError(f"No requirement lists the case {item.key} ({item.source}).", "Add it to one.")
    return item


def _allowed_methods(item: Item, requirements: list[Requirement]) -> list[AttestedMethod]:
    """Return the methods by which a pass counts, the likeliest first."""
    named = [method for method in _METHODS if any(method in each.methods for each in requirements)]
    if isinstance(item, Requirement):
        return named
    if any(may_be_attested(item, requirement) for requirement in requirements):
        return list(dict.fromkeys([*named, "manual", *_METHODS]))
    return []


def _default_method(item: Item, allowed: list[AttestedMethod], result: str) -> AttestedMethod:
    if len(allowed) > 1 and isinstance(item, Requirement):
        raise UsageError(f"{item.key} is verified by {' and '.join(allowed)}.", "Say which with --method.")
    if allowed:
        return allowed[0]
    if result == "fail":
        return "manual"
    raise UsageError(
        f"{item.key} ({item.source}) is verified by test, and no attestation stands in for one.",
        "Name another method in its spec or in the methods setting. --method records a pass all the same.",
    )


def _why_it_is_not_enough(item: Item, method: AttestedMethod, allowed: list[AttestedMethod]) -> list[str]:
    asked = item.methods if isinstance(item, Requirement) else ["test"]
    if method not in allowed:
        return [f"{item.key} is verified by {' and '.join(asked)}, so this pass does not verify it."]
    if isinstance(item, Requirement) and "test" in asked:
        return [f"{item.key} also needs a passing test."]
    return []


def _in_project(written: str, base: Path, root: Path) -> str:
    """Return a path or glob from the project. One outside it would be missing in every other checkout."""
    path = absolute(base / written)
    if not path.is_relative_to(git.top_folder(root)) and not path.is_relative_to(root):
        raise UsageError(f"{written} is outside the project.", "Copy it in, and commit it.")
    return relative(path, root)


def _matches_of_each(globs: list[str], root: Path) -> list[str]:
    for glob in globs:
        if not watched_files(root, [glob]):
            raise UsageError(f"--watch {glob} matches no file.", "Correct it.")
    return watched_files(root, globs)


def _fingerprints(names: list[str], root: Path) -> dict[str, str]:
    found = {name: fingerprint_of(root / name) for name in names}
    for name, fingerprint in found.items():
        if not fingerprint:
            raise UsageError(f"{name} is not a file that can be read.", "For a folder, use --watch.")
    return found
