"""The trace as one page that works offline."""

from __future__ import annotations

import base64
import hashlib
import json
import shlex
from importlib.resources import files

from jinja2 import Environment, StrictUndefined
from markupsafe import Markup

from pytest_codegenie import __version__
from pytest_codegenie._util.words import printable
from pytest_codegenie.findings import Source
from pytest_codegenie.reports.common import browse_template, by_spec
from pytest_codegenie.reports.evidence_text import evidence_lines, evidence_totals, strength
from pytest_codegenie.reports.probe_grid import as_table, coverage
from pytest_codegenie.trace.model import NOT_COUNTED, VERDICTS, Trace, summarise
from pytest_codegenie.trace.probe_grid import grid_of

# Beside colour, so that a verdict also reads in print and without colour vision.
_SYMBOLS = {
    "verified": "✓",
    "failed": "✕",
    "untested": "○",
    "incomplete": "◐",
    "skipped": "»",
    "flaky": "≈",
    "suspect": "?",
    "hollow": "◌",
    "deferred": "…",
    "withdrawn": "–",
}


def render(trace: Trace) -> str:
    script, style, template = (
        files(__name__).joinpath(name).read_text(encoding="utf-8")
        for name in ("page.js", "page.css", "page.html")
    )
    grouped, cells = by_spec(trace), grid_of(trace)
    environment = Environment(
        autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    environment.filters["text"] = printable
    return environment.from_string(template).render(
        trace=trace,
        version=__version__,
        symbols=_SYMBOLS,
        verdicts=sorted(VERDICTS, key=lambda verdict: (verdict != "verified", verdict in NOT_COUNTED)),
        not_counted=NOT_COUNTED,
        specs=[(path, summarise(requirements)) for path, requirements in grouped.items()],
        described=[spec for spec in trace.specs if spec.control or spec.non_coverage],
        errors=sum(finding.severity == "error" for finding in trace.findings),
        evidence_totals=[total.replace("`", "") for total in evidence_totals(trace)],
        probes=cells and (coverage(cells), *as_table(cells)),
        style=Markup(style),
        script=Markup(script),
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        # Without a "<", nothing in it can end the script element.
        data=Markup(
            json.dumps(_data(trace), separators=(",", ":"), ensure_ascii=False).replace("<", "\\u003c")
        ),
    )


def _data(trace: Trace) -> dict[str, object]:
    """Tests and cases go by position, which keeps a large page small."""
    tests = {test.nodeid: position for position, test in enumerate(trace.tests)}
    cases = {case.key: position for position, case in enumerate(trace.cases)}
    return {
        "symbols": _SYMBOLS,
        "browse": browse_template(trace.run),
        "requirements": [
            {
                "key": r.key,
                "title": printable(r.title),
                "text": printable(r.text),
                "verdict": r.verdict,
                "reasons": [printable(reason) for reason in r.reasons],
                "proof": [printable(line) for line in evidence_lines(r, trace)],
                "strength": strength(r.mutation).partition(" ")[0] if r.mutation else "",
                "outdated": bool(r.mutation and r.mutation.outdated),
                "source": _place(r.source),
                "parents": r.parents,
                "cases": [cases[key] for key in r.cases],
                "tests": [tests[nodeid] for nodeid in r.tests],
                "rerun": f"pytest --req-select={shlex.quote(r.key)}",
            }
            for r in trace.requirements
        ],
        "cases": [
            {
                "key": c.key,
                "title": printable(c.title),
                "steps": [printable(step) for step in c.steps],
                "fixture": printable(c.fixture),
                "source": _place(c.source),
                "tests": [tests[nodeid] for nodeid in c.tests],
            }
            for c in trace.cases
        ],
        "tests": [
            [
                printable(t.nodeid),
                t.outcome,
                printable(t.message),
                _place(t.source),
                ", ".join(
                    f"{a.label}: {a.outcome}" for a in t.attempts if a.label and len(trace.run.labels) > 1
                ),
            ]
            for t in trace.tests
        ],
        "findings": [[f.severity, f.code, printable(f.message), _place(f.source)] for f in trace.findings],
    }


def _place(source: Source) -> tuple[str, int]:
    return printable(source.path), source.line
