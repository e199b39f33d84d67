"""Make each scenario a case of the requirements that its tags name."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from posixpath import basename, dirname

from pytest_codegenie._util.files import relative
from pytest_codegenie.config import Project
from pytest_codegenie.findings import Code, Finding
from pytest_codegenie.specs.default_specs import DefaultSpecs
from pytest_codegenie.specs.index import ItemIndex, topic_of
from pytest_codegenie.specs.lookup import Lookup, Unresolved
from pytest_codegenie.specs.model import Case, CaseKind, Catalog, Document, Requirement, Scenario, Tag
from pytest_codegenie.specs.tags import TaggedId, TagReader, requirements_of_tags


def add_requirements_of_tags(
    requirements: ItemIndex[Requirement], specs: list[Document], others: Sequence[Document], project: Project
) -> None:
    """Add the requirements that only a tag defines. `others` define some only where the specs give none."""
    for documents in (specs, others):
        tagged = [document for document in documents if document.scenarios]
        if tagged:
            reader = TagReader(requirements.names(), project.config)
            for requirement in requirements_of_tags(tagged, reader, alone=not requirements.items):
                requirements.add(requirement)
        if requirements.items:
            return


class ScenarioLinker:
    """Adds the scenarios of feature files to a catalog whose requirements have their keys."""

    def __init__(self, catalog: Catalog, project: Project) -> None:
        self._catalog = catalog
        self._project = project
        self._lookup = Lookup(Catalog(requirements=catalog.requirements))
        self._by_key = {requirement.key: requirement for requirement in catalog.requirements}
        names = [name for item in catalog.requirements for name in (item.id, *item.aliases)]
        self._reader = TagReader(names, project.config)
        self._defaults = DefaultSpecs(project.config.test_specs)
        self._uses_of_id: Counter[str] = Counter()

    def add_all(self, specs: list[Document], others: Sequence[Document]) -> None:
        """Add the scenarios of the specs and of the `others`. A document that links nothing loses its own."""
        documents = [document for document in [*specs, *others] if document.scenarios]
        file_names = Counter(basename(document.info.path) for document in documents)
        other_paths = {document.info.path for document in others}
        for document in documents:
            path = document.info.path
            short_name = basename(path)
            if file_names[short_name] > 1:
                short_name = path
            self._add_file(document, short_name, is_spec=path not in other_paths)

    def _add_file(self, document: Document, short_name: str, is_spec: bool) -> None:
        path = document.info.path
        kind: CaseKind = "scenario"
        if not is_spec and path.startswith("docs/"):
            kind = "sample"
        findings: list[Finding] = []
        is_used = False
        for scenario in document.scenarios:
            named = {item.key: item for tag in scenario.tags for item in self._named_by(tag, findings)}
            is_used = is_used or bool(named)
            if named and not scenario.is_placeholder:
                case = self._new_case(scenario, short_name, kind)
                self._catalog.cases.append(case)
                for requirement in named.values():
                    requirement.cases.append(case.key)
        if not (is_used or findings):
            document.scenarios = []
            return

        if not is_spec:
            findings = [replace(finding, severity="warning") for finding in findings + document.findings]
        self._catalog.findings += findings
        root = self._project.root
        real_name = relative((root / path).resolve(), root.resolve())
        if real_name != path:
            self._catalog.real_paths[path] = real_name

    def _new_case(self, scenario: Scenario, short_name: str, kind: CaseKind) -> Case:
        identifier = f"{short_name}#{scenario.name}"
        if scenario.examples:
            identifier += f" [{scenario.examples}]"
        self._uses_of_id[identifier] += 1
        if self._uses_of_id[identifier] > 1:
            identifier += f" ({self._uses_of_id[identifier]})"
        return Case(identifier, scenario.name, scenario.source, identifier, scenario.steps, kind=kind)

    def _named_by(self, tag: Tag, findings: list[Finding]) -> list[Requirement]:
        """Return the requirements that a tag names, and add to `findings` the IDs that name none."""
        named = []
        for tagged in self._reader.ids_in(tag):
            if self._reader.is_defined(tagged.name):
                answer = self._resolve(tagged, tag.source.path)
                if isinstance(answer, Unresolved):
                    findings.append(answer.code.finding(answer.message, tag.source, *answer.subjects))
                else:
                    named.append(answer)
            elif not tagged.label and self._reader.names_requirement(tagged.name):
                fix = "Define it, correct the tag, or add this file to the specs setting."
                message = f"No spec defines {tagged.name}, so this tag links nothing. {fix}"
                findings.append(Code.UNKNOWN_ID.finding(message, tag.source, tagged.name))
        return named

    def _resolve(self, tagged: TaggedId, path: str) -> Requirement | Unresolved:
        """Return the requirement by the tag's qualifier, else by `test_specs`, else the nearest."""
        qualifier = None
        if tagged.label and self._lookup.names_a_spec(tagged.label):
            qualifier = tagged.label
        answer = self._lookup.resolve(tagged.name, qualifier, self._defaults.qualifier_for(path))[0]
        if not isinstance(answer, Unresolved):
            return self._by_key[answer.key]
        if answer.code != Code.AMBIGUOUS_ID or qualifier:
            return answer
        candidates = [self._by_key[key] for key in answer.subjects[1:]]
        best = max(_nearness(candidate, path) for candidate in candidates)
        nearest = [candidate for candidate in candidates if _nearness(candidate, path) == best]
        if len(nearest) == 1 and any(best):
            return nearest[0]
        tags = " or ".join(f"@{candidate.key}" for candidate in candidates)
        return replace(
            answer, message=f"Several specs define {tagged.name}. Write {tags}, or set test_specs."
        )


def _nearness(requirement: Requirement, path: str) -> tuple[bool, bool]:
    """Return whether the feature file lies in the spec's folder or below, and whether it has its topic."""
    spec = requirement.source.path
    return path.startswith(f"{dirname(spec)}/"), topic_of(spec) == topic_of(path)
