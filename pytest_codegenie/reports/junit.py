"""JUnit XML with one test case per requirement. Every gap is a failure, since CI shows a skip as harmless."""

from __future__ import annotations

from xml.etree.ElementTree import Element, SubElement, indent, tostring

from pytest_codegenie._util.words import printable
from pytest_codegenie.reports.common import by_spec
from pytest_codegenie.reports.evidence_text import evidence_lines
from pytest_codegenie.trace.model import NOT_COUNTED, Trace, TracedRequirement


def render(trace: Trace) -> str:
    root = Element("testsuites", {"name": "requirements"} | _counts(trace.requirements))
    for path, requirements in by_spec(trace).items():
        skipped = str(sum(requirement.verdict in NOT_COUNTED for requirement in requirements))
        suite = SubElement(
            root, "testsuite", {"name": printable(path), "skipped": skipped} | _counts(requirements)
        )
        if not trace.run.complete:
            partial = printable("; ".join(trace.run.partial_reasons))
            SubElement(SubElement(suite, "properties"), "property", name="partial", value=partial)
        for requirement in requirements:
            _add_case(suite, requirement, evidence_lines(requirement, trace))
    indent(root)
    return f'<?xml version="1.0" encoding="utf-8"?>\n{tostring(root, encoding="unicode")}\n'


def _counts(requirements: list[TracedRequirement]) -> dict[str, str]:
    return {
        "tests": str(len(requirements)),
        "failures": str(sum(r.is_gap for r in requirements)),
        "errors": "0",
    }


def _add_case(suite: Element, requirement: TracedRequirement, proof: list[str]) -> None:
    case = SubElement(
        suite, "testcase", classname=printable(requirement.source.path), name=printable(requirement.key)
    )
    if requirement.verdict != "verified":
        message = printable(f"{requirement.verdict}: {next(iter(requirement.reasons), '')}")
        result = SubElement(
            case, "failure" if requirement.is_gap else "skipped", type=requirement.verdict, message=message
        )
        result.text = printable("\n".join(requirement.reasons))
    SubElement(case, "system-out").text = printable(
        "\n".join([requirement.text, "", *requirement.tests, *proof]).strip()
    )
