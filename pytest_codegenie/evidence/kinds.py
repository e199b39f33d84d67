"""Every kind of evidence, and the facts of a run or of a stored trace with all of them."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace

from pytest_codegenie.config import Config, Project
from pytest_codegenie.evidence.attestations.facts import AttestationKind
from pytest_codegenie.evidence.checkout.facts import CheckoutEvidence
from pytest_codegenie.evidence.interface import EvidenceKind, EvidenceSource, LinkedRun
from pytest_codegenie.evidence.lock.facts import LockKind
from pytest_codegenie.evidence.mutation.facts import MutationKind
from pytest_codegenie.evidence.probes.facts import ProbeKind
from pytest_codegenie.evidence.red.facts import RedKind
from pytest_codegenie.evidence.waivers.facts import WaiverKind
from pytest_codegenie.specs.model import Catalog
from pytest_codegenie.trace.code_map import unpack
from pytest_codegenie.trace.facts import Facts, facts_of_run
from pytest_codegenie.trace.linking import link
from pytest_codegenie.trace.model import Trace
from pytest_codegenie.trace.narrowing import narrow
from pytest_codegenie.trace.results import Results
from pytest_codegenie.trace.selection import Selection
from pytest_codegenie.trace.stored_facts import facts_of_trace

KINDS: tuple[type[EvidenceKind], ...] = (
    AttestationKind,
    LockKind,
    MutationKind,
    ProbeKind,
    RedKind,
    WaiverKind,
)


def open_evidence(project: Project) -> list[EvidenceKind]:
    """Read what the project has stored of each kind."""
    return [kind(project) for kind in KINDS]


def gather_facts(
    catalog: Catalog,
    results: Results,
    config: Config,
    kinds: Iterable[EvidenceSource] = (),
    selection: Selection | None = None,
    are_specs_named: bool = False,
) -> Facts:
    """Return all the facts of a pytest run: its results linked to the catalog, and the other evidence."""
    linking = link(catalog, results.tests, config)
    facts = facts_of_run(catalog, results, linking, config)
    run = LinkedRun(facts, results, linking, selection)
    if are_specs_named:
        run = run._replace(files_read=frozenset([*catalog.passed_over, *(s.path for s in catalog.specs)]))
    all_evidence = []
    all_findings = list(facts.findings)
    for kind in kinds:
        evidence, findings = kind.in_run(run)
        all_evidence.append(evidence)
        all_findings += findings
    with_severity = replace(facts.run, severity=config.severity)
    facts = replace(facts, run=with_severity, evidence=all_evidence, findings=all_findings)
    if selection:
        return narrow(facts, selection)
    return facts


def facts_in(trace: Trace) -> Facts:
    """Return all the facts that a stored trace holds."""
    evidence = [kind.in_trace(trace) for kind in KINDS]
    if trace.code_map is not None:
        from pytest_codegenie.evidence.code.facts import CodeEvidence

        evidence.append(CodeEvidence(unpack(trace.code_map)))
    return facts_of_trace(trace, [*evidence, CheckoutEvidence(trace.files)])
