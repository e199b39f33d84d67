"""`codegenie skills provider`, `search`, `fetch` and `cache`."""

from __future__ import annotations

import argparse
import shutil
from collections.abc import Callable, Sequence
from typing import Any

from pytest_codegenie import extensions
from pytest_codegenie._util.words import plural
from pytest_codegenie.cli.output import Answer, show_progress
from pytest_codegenie.errors import CodegenieError, UsageError
from pytest_codegenie.reports.terminal import Terminal
from pytest_codegenie.reports.text_table import table
from pytest_codegenie.skills import Ok, SkillsLoader
from pytest_codegenie.skills.providers.cache import Cache, folder_of
from pytest_codegenie.skills.providers.catalog import SkillCatalog
from pytest_codegenie.skills.providers.install import install
from pytest_codegenie.skills.providers.lookup import Match, SkillLookup
from pytest_codegenie.skills.providers.settings import Configured, Providers

_NO_PROVIDERS = "No provider yet. Run `codegenie skills provider add NAME SOURCE`."


def provider_add(options: argparse.Namespace) -> Answer:
    given = {"api_url": options.api_url, "timeout": options.timeout, "auto_refresh": options.auto_refresh}
    added = _providers().add(options.name, options.source, {k: v for k, v in given.items() if v is not None})
    then = "" if added.auto_refresh else f" Now run `codegenie skills cache refresh --provider {added.name}`."
    return Answer(
        {"provider": _described(added)}, lambda terminal: terminal.say(f"Added {added.name}.{then}")
    )


def provider_remove(options: argparse.Namespace) -> Answer:
    _providers().remove(options.name)
    shutil.rmtree(folder_of(options.name), ignore_errors=True)
    message = f"Removed {options.name} and its cache. Installed skills stay."
    return Answer({"removed": options.name}, lambda terminal: terminal.say(message))


def provider_list(options: argparse.Namespace) -> Answer:
    records = [_described(configured) for configured in _providers().all()]
    rows = [
        [r["name"], r["kind"], r["repo"], r.get("ref", ""), "on" if r["auto_refresh"] else "off"]
        for r in records
    ]
    return Answer(
        {"providers": records},
        _table(["Provider", "Kind", "Repo", "Ref", "Auto-refresh"], rows, _NO_PROVIDERS),
    )


def search(options: argparse.Namespace) -> Answer:
    if options.limit < 1:
        raise UsageError("--limit must be 1 or more.")
    lookup = SkillLookup(_providers())
    matches = lookup.search(" ".join(options.query), options.provider)
    shown = matches[: options.limit]

    def text(terminal: Terminal) -> list[str]:
        rows = [
            [m.ref, m.skill.version or "", ", ".join(m.skill.tags), terminal.brief(m.skill.summary)]
            for m in shown
        ]
        lines = _table(["Skill", "Version", "Tags", "Summary"], rows, "No skill matches.")(terminal)
        return lines + ([f"{len(shown)} of {len(matches)}; --limit shows more"] if shown != matches else [])

    return Answer(
        {"results": [_result(match) for match in shown], "total": len(matches)}, text, lookup.warnings
    )


def fetch(options: argparse.Namespace) -> Answer:
    if options.force and not options.install:
        raise UsageError("--force goes with --install TIER.")
    lookup = SkillLookup(_providers())
    fetched = lookup.fetch(options.ref)
    skill = fetched.skill
    data: dict[str, Any] = {
        "provider": fetched.provider,
        "name": skill.name,
        "publisher": skill.publisher,
        "version": skill.version,
        "commit": fetched.commit,
        "local_manifest_path": str(fetched.folder / skill.manifest_path),
        "local_entry_path": str(fetched.folder / skill.entry_path),
        "is_cached": fetched.is_cached,
    }
    if options.install:
        path = install(fetched, options.install, options.force, show_progress)
        data["installed_path"] = str(path)
        if isinstance(result := SkillsLoader.default().load_all(), Ok):
            notes = [*result.value.per_file_errors, *result.value.shadowed_skills]
            lookup.warnings += [str(note) for note in notes if str(path) in str(note)]
    labels = {"local_manifest_path": "manifest", "local_entry_path": "entry", "installed_path": "installed"}
    shown = data | {"version": skill.version or "none", "is_cached": "yes" if fetched.is_cached else "no"}
    rows = [[labels.get(key, key.replace("is_", "was ")), value] for key, value in shown.items()]
    # Never wrapped, so that a path can be copied.
    return Answer(data, lambda terminal: table(["Field", "Value"], rows, 10_000), lookup.warnings)


def cache_list(options: argparse.Namespace) -> Answer:
    providers, entries, warnings = _providers(), [], []
    for configured in providers.all() if options.provider is None else providers.named(options.provider):
        cache = Cache(configured, show_progress)
        try:
            entries.append(_entry(cache, cache.load()))
        except CodegenieError as error:
            warnings.append(str(error))
    return Answer({"entries": entries}, _entries_table(entries, "Nothing is cached."), warnings)


def cache_refresh(options: argparse.Namespace) -> Answer:
    answer, entries = Answer(), []
    for configured in _providers().named(options.provider):
        cache = Cache(configured, show_progress)
        try:
            built = cache.refresh(options.skip_invalid)
        except CodegenieError as error:
            answer.errors.append(error)
            continue
        answer.errors += built.invalid
        answer.warnings += built.warnings
        if built.invalid:
            what = plural(len(built.invalid), "invalid manifest")
            answer.warnings.append(
                f"{configured.name} was not refreshed. --skip-invalid leaves out its {what}."
            )
        else:
            entries.append(_entry(cache, built.catalog))
    answer.data = {"entries": entries, "skill_count": sum(entry["skill_count"] for entry in entries)}
    answer.text = _entries_table(entries, "")
    return answer


def _providers() -> Providers:
    return Providers(extensions.provider_kinds(), show_progress)


def _described(configured: Configured) -> dict[str, Any]:
    known = {"name": configured.name, "kind": configured.kind, "repo": configured.provider.repo}
    shown = {key: configured.source[key] for key in ("ref", "api_url") if key in configured.source}
    return known | shown | {"auto_refresh": configured.auto_refresh}


def _result(match: Match) -> dict[str, Any]:
    skill = match.skill
    return {
        "provider": match.cache.configured.name,
        "name": skill.name,
        "publisher": skill.publisher,
        "version": skill.version,
        "ref": match.ref,
        "metadata": {"tags": skill.tags, "summary": skill.summary, "description": skill.description},
    }


def _entry(cache: Cache, catalog: SkillCatalog) -> dict[str, Any]:
    return {
        "provider": cache.configured.name,
        "repo": catalog.repo,
        "commit": catalog.commit,
        "generated_at": catalog.generated_at,
        "skill_count": len(catalog.skills),
        "cache_dir": str(cache.folder),
    }


def _entries_table(entries: list[dict[str, Any]], if_empty: str) -> Callable[[Terminal], list[str]]:
    rows = [
        [e["provider"], e["repo"], e["commit"][:7], e["generated_at"], str(e["skill_count"])] for e in entries
    ]
    return _table(["Provider", "Repo", "Commit", "Refreshed", "Skills"], rows, if_empty)


def _table(headers: list[str], rows: Sequence[list[str]], if_empty: str) -> Callable[[Terminal], list[str]]:
    return lambda terminal: table(headers, rows, terminal.width) if rows else [if_empty] * bool(if_empty)
