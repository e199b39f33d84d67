"""JUnit XML with one test case per requirement. Every gap is a failure, since CI shows a skip as harmless."""

from __future__ import annotations

from xml.etree.ElementTree import Element, SubElement, indent, tostring

from pytest_codegenie._util.words import printable
from pytest_codegenie.reports.evidence_text import evidence_lines
from pytest_codegenie.reports.grouping import by_spec
from pytest_codegenie.reports.matrix_text import attribute_lines
from pytest_codegenie.trace.model import NOT_COUNTED, Trace, TracedRequirement


def render(trace: Trace) -> str:
    """Return the file's text, with one test suite per spec."""
    root = Element("testsuites", {"name": "requirements"} | _counts(trace.requirements))
    for path, requirements in by_spec(trace).items():
        root.append(_test_suite(path, requirements, trace))
    indent(root)
    return f'<?xml version="1.0" encoding="utf-8"?>\n{tostring(root, encoding="unicode")}\n'


def _counts(requirements: list[TracedRequirement]) -> dict[str, str]:
    """Return the attributes that count the test cases below an element."""
    gaps = sum(requirement.is_gap for requirement in requirements)
    return {"tests": str(len(requirements)), "failures": str(gaps), "errors": "0"}


def _test_suite(path: str, requirements: list[TracedRequirement], trace: Trace) -> Element:
    skipped = sum(requirement.verdict in NOT_COUNTED for requirement in requirements)
    suite = Element("testsuite", {"name": printable(path), "skipped": str(skipped)} | _counts(requirements))
    if trace.run.started:
        suite.set("timestamp", trace.run.started.removesuffix("Z"))
    if not trace.run.complete:
        properties = SubElement(suite, "properties")
        reasons = printable("; ".join(trace.run.partial_reasons))
        SubElement(properties, "property", name="partial", value=reasons)
    for requirement in requirements:
        suite.append(_test_case(requirement, trace))
    return suite


def _test_case(requirement: TracedRequirement, trace: Trace) -> Element:
    case = Element("testcase", classname=printable(requirement.source.path), name=printable(requirement.key))
    if requirement.is_gap:
        case.append(_why_not_verified("failure", requirement))
    elif requirement.verdict in NOT_COUNTED:
        case.append(_why_not_verified("skipped", requirement))
    lines = [requirement.text, "", *requirement.tests, *evidence_lines(requirement, trace)]
    lines += attribute_lines(requirement)
    if requirement.means:
        lines.insert(0, f"verified {requirement.means}")
    output = SubElement(case, "system-out")
    output.text = printable("\n".join(lines).strip())
    return case


def _why_not_verified(tag: str, requirement: TracedRequirement) -> Element:
    """Return an element whose message has the verdict and the first reason. Its text has every reason."""
    message = f"{requirement.verdict}: "
    if requirement.reasons:
        message += requirement.reasons[0]
    element = Element(tag, type=requirement.verdict, message=printable(message))
    element.text = printable("\n".join(requirement.reasons))
    return element
