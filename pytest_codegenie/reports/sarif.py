"""The findings as SARIF 2.1.0, for code scanning."""

from __future__ import annotations

import json
from urllib.parse import quote

from pytest_codegenie import __version__
from pytest_codegenie._util.words import printable
from pytest_codegenie.findings import Code, Finding, Source, apply_severity
from pytest_codegenie.reports.evidence_text import evidence_lines
from pytest_codegenie.reports.finding_help import help_for
from pytest_codegenie.reports.repository_links import path_in_repository
from pytest_codegenie.trace.model import Run, Trace

#: GitHub refuses a file with more. The errors come first.
MOST_RESULTS = 25_000


def render(trace: Trace) -> str:
    """Return the file's text, with one result for each finding and each hollow requirement."""
    evidence = _evidence_by_key(trace)
    hollow, _ = apply_severity(_hollow_findings(trace, evidence), trace.run.severity)
    findings = sorted(trace.findings + hollow, key=lambda finding: finding.severity != "error")
    left_out = max(len(findings) - MOST_RESULTS, 0)
    run: dict[str, object] = {
        "tool": {"driver": {"name": "pytest-codegenie", "version": __version__, "rules": _rules(findings)}},
        "invocations": [_invocation(trace.run, left_out)],
        "results": [_result(finding, trace.run) for finding in findings[:MOST_RESULTS]],
    }
    if evidence:
        run["properties"] = {"proof": evidence}
    log = {"$schema": "https://json.schemastore.org/sarif-2.1.0.json", "version": "2.1.0", "runs": [run]}
    return json.dumps(log, indent=2, ensure_ascii=False) + "\n"


def _evidence_by_key(trace: Trace) -> dict[str, list[str]]:
    """Return the lines on mutation and red-first results, for the requirements that have any."""
    evidence = {}
    for requirement in trace.requirements:
        lines = evidence_lines(requirement, trace)
        if lines:
            evidence[requirement.key] = lines
    return evidence


def _hollow_findings(trace: Trace, evidence: dict[str, list[str]]) -> list[Finding]:
    findings = []
    for requirement in trace.requirements:
        if requirement.verdict == "hollow" and requirement.key in evidence:
            parts = [f"{requirement.key} is hollow", *requirement.reasons, *evidence[requirement.key]]
            findings.append(Code.HOLLOW.finding("; ".join(parts), requirement.source))
    return findings


def _rules(findings: list[Finding]) -> list[dict[str, object]]:
    """Return one rule for each code among the findings."""
    levels = {finding.code: finding.severity for finding in findings}
    return [
        {
            "id": code,
            "shortDescription": {"text": code.replace("-", " ")},
            "fullDescription": {"text": help_for(code)[0]},
            "help": {"text": " ".join(help_for(code))},
            "defaultConfiguration": {"level": level},
        }
        for code, level in sorted(levels.items())
    ]


def _invocation(run: Run, left_out: int) -> dict[str, object]:
    """Describe the run itself, with a warning for each reason that it was partial."""
    warnings = []
    for reason in run.partial_reasons:
        warnings.append({"level": "warning", "message": _message(f"Partial run: {reason}")})
    if left_out:
        notice = f"{left_out:,} findings are left out, since GitHub takes at most {MOST_RESULTS:,}."
        warnings.append({"level": "warning", "message": _message(notice)})
    invocation: dict[str, object] = {"executionSuccessful": True, "toolExecutionNotifications": warnings}
    if run.started.endswith("Z"):
        invocation["startTimeUtc"] = run.started
    return invocation


def _result(finding: Finding, run: Run) -> dict[str, object]:
    message = finding.message
    if finding.source.place:
        # Not every viewer shows a logical location.
        message = f"{finding.source.place}: {message}"
    return {
        "ruleId": finding.code,
        "level": finding.severity,
        "message": _message(message),
        "locations": [_location(finding.source, run)],
    }


def _location(source: Source, run: Run) -> dict[str, object]:
    """Return a line as a region of its file, and a place as a logical location in the whole file."""
    file = {"artifactLocation": {"uri": quote(path_in_repository(run, source.path), errors="replace")}}
    if source.place:
        return {"physicalLocation": file, "logicalLocations": [{"name": printable(source.place)}]}
    return {"physicalLocation": {**file, "region": {"startLine": source.line}}}


def _message(text: str) -> dict[str, str]:
    """Return the text as a SARIF message, in which `[text](target)` must not turn into a link."""
    text = printable(text)
    if "](" in text:
        text = text.replace("[", r"\[").replace("]", r"\]")
    return {"text": text}
