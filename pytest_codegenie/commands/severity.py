"""Apply the project's `severity` setting, and report the entries in it that name no kind of finding."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from pytest_codegenie._util.words import nearest
from pytest_codegenie.config import Project
from pytest_codegenie.config.settings_file import line_of
from pytest_codegenie.findings import CODES, Code, Finding, apply_severity
from pytest_codegenie.trace.facts import Facts

# Codes share words, such as `missing`, so only one that is nearly the same counts as misspelt.
_LEAST_LIKENESS = 0.85


def reported_findings(project: Project, findings: Sequence[Finding]) -> list[Finding]:
    """Return the findings as the project's setting has them reported, with the mistakes in that setting."""
    reported, _ = apply_severity([*findings, *_unknown_codes(project, findings)], project.config.severity)
    return reported


def with_severity(project: Project, facts: Facts) -> Facts:
    """Return the facts with the project's setting laid over the one that their run had."""
    if not project.config.severity:
        return facts
    run = replace(facts.run, severity=facts.run.severity | project.config.severity)
    return replace(facts, run=run, findings=[*facts.findings, *_unknown_codes(project, facts.findings)])


def _unknown_codes(project: Project, findings: Iterable[Finding]) -> Iterator[Finding]:
    """Yield a finding for each code that neither we nor, as far as can be told, another package reports."""
    known = {*CODES, *(finding.code for finding in findings)}
    for code, level in project.config.severity.items():
        if code in known:
            continue
        meant = nearest(code, known, likeness=_LEAST_LIKENESS)
        if meant:
            hint = f"Did you mean {meant[0]}?"
        elif _has_other_packages():
            # They do not declare their codes, and may just have nothing to report.
            continue
        else:
            hint = "Correct it, or install the package that reports it."
        source = project.source_of("severity")
        if project.config_file:
            source = replace(source, line=line_of(project.config_file, "severity", code))
        message = f"severity names {code}, which is no finding's code. {hint}"
        finding = Code.UNUSED_SETTING.finding(message, source)
        if meant and level == "error":
            # Or the slip would let pass what the strict gate was meant to stop.
            finding = replace(finding, severity="error")
        yield finding


def _has_other_packages() -> bool:
    from importlib.metadata import entry_points

    return bool(entry_points(group="codegenie"))
