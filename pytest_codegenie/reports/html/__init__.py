"""The trace as one page that works offline.

`page.html` is the template, and `header.html` its part for the gates and totals.
The files in `script/` draw the lists.
"""

from __future__ import annotations

import base64
import hashlib
import json
from importlib.resources import files

from jinja2 import Environment, FunctionLoader, StrictUndefined, Template
from markupsafe import Markup

from pytest_codegenie import __version__
from pytest_codegenie._util.words import plural, printable
from pytest_codegenie.reports.evidence_text import evidence_totals
from pytest_codegenie.reports.grouping import WORST_FIRST, specs_worst_first
from pytest_codegenie.reports.html.facets import facets_of
from pytest_codegenie.reports.html.page_data import VERDICT_SYMBOLS, page_data
from pytest_codegenie.reports.matrix_text import attested_counts, count_errors, not_read
from pytest_codegenie.reports.probe_grid import as_table, coverage
from pytest_codegenie.reports.run_text import failing_without_a_link, gates_in_short, readable_time, run_facts
from pytest_codegenie.trace.model import NOT_COUNTED, Trace
from pytest_codegenie.trace.probe_grid import grid_of

# They become one script, in this order.
_SCRIPT_FILES = (
    "data",
    "elements",
    "address",
    "paged_list",
    "rich_text",
    "attributes",
    "hierarchy",
    "code",
    "details",
    "requirements",
    "grid",
    "tests_and_findings",
    "navigation",
    "printing",
)
_PROBE_SYMBOLS = {"passed": "✓", "failed": "✕", "not-run": "○", "unprobed": "?"}


def render(trace: Trace) -> str:
    """Return the page, with its style, script and data inside it."""
    script = "\n".join(_read_file(f"script/{name}.js") for name in _SCRIPT_FILES)
    probe_cells = grid_of(trace)
    failed_unlinked, failed_probes = failing_without_a_link(trace)
    return _template().render(
        trace=trace,
        version=__version__,
        symbols=VERDICT_SYMBOLS,
        verdicts=[verdict for verdict in WORST_FIRST if trace.summary.by_verdict.get(verdict)],
        not_counted=NOT_COUNTED,
        specs=specs_worst_first(trace),
        specs_with_scope=[spec for spec in trace.specs if spec.control or spec.non_coverage],
        gates_in_short=gates_in_short(trace),
        failed_unlinked=failed_unlinked,
        failed_probes=failed_probes,
        started=readable_time(trace.run.started),
        facts=run_facts(trace.run),
        attested=attested_counts(trace.summary),
        unchecked=sum(requirement.is_unchecked for requirement in trace.requirements),
        errors=count_errors(trace),
        not_read=not_read(trace.all_findings),
        evidence_totals=[total.replace("`", "") for total in evidence_totals(trace)],
        facets=facets_of(trace),
        probes=as_table(probe_cells),
        probe_coverage=coverage(probe_cells),
        probe_symbols=_PROBE_SYMBOLS,
        style=Markup(_read_file("page.css")),
        script=Markup(script),
        # The page's security policy lets only the script with this hash run.
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        data={name: _json_for_script_element(part) for name, part in page_data(trace).items()},
    )


def _read_file(name: str) -> str:
    return files(__name__).joinpath(name).read_text(encoding="utf-8")


def _template() -> Template:
    environment = Environment(
        loader=FunctionLoader(_read_file),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["text"] = printable
    environment.filters["plural"] = plural
    environment.filters["thousands"] = "{:,}".format
    return environment.get_template("page.html")


def _json_for_script_element(data: object) -> Markup:
    """Return the data as JSON without any `<`, so that nothing in it can end the element."""
    text = json.dumps(data, separators=(",", ":"), ensure_ascii=False)
    return Markup(text.replace("<", "\\u003c"))
