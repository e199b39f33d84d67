"""Decide what became of each ID that stands where a definition could. Unknown counts against."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator

from pytest_codegenie.findings import Code, Source
from pytest_codegenie.specs.accounting import shapes
from pytest_codegenie.specs.accounting.defined import Definitions, decide_defined
from pytest_codegenie.specs.accounting.model import Decision, Opening, Rule
from pytest_codegenie.specs.accounting.surroundings import Context, context_of
from pytest_codegenie.specs.accounting.undefined import SetAsideRules, is_left_out
from pytest_codegenie.specs.model import Case, Catalog, Requirement, SpecFile


class IdAccountant:
    """Decides about the openings of one file after another, against the whole catalog."""

    def __init__(self, catalog: Catalog) -> None:
        self._definitions = Definitions(catalog)
        active = [requirement for requirement in catalog.requirements if requirement.status == "active"]
        self._families = {shapes.family_of(requirement.id) for requirement in active}
        self._by_path: dict[str, list[Requirement]] = defaultdict(list)
        for requirement in catalog.requirements:
            self._by_path[requirement.source.path].append(requirement)

    def decide(self, file: SpecFile, openings: list[Opening], is_plan: bool) -> Iterator[Decision]:
        """Yield a decision for each opening, but for those on the very line that defines their ID."""
        rules = SetAsideRules(file, openings, self._by_path[file.name], self._families)
        # The requirement that the last opening defined, if it did.
        above: Requirement | Case | None = None
        for opening in openings:
            context = context_of(opening.titles, file.name, is_plan)
            meant = self._definitions.meant_by(opening, file.name, context)
            source = Source(file.name, opening.line)
            here = [item for item in meant if item.source == source]
            if here:
                above = here[0]
                continue
            if _is_next_criterion(opening, above, meant):
                meant = []
            if opening.place == "start":
                above = None
            yield self._decide_one(opening, file, context, meant, rules)

    def _decide_one(
        self,
        opening: Opening,
        file: SpecFile,
        context: Context,
        meant: list[Requirement | Case],
        rules: SetAsideRules,
    ) -> Decision:
        source = Source(file.name, opening.line)
        rule: Rule | None
        if opening.place == "hidden":
            rule = Rule.CODE_OR_COMMENT
        elif is_left_out(opening.id, file):
            rule = Rule.SETTING
        elif meant:
            return decide_defined(opening, file.name, context, meant)
        else:
            rule = rules.first_that_applies(opening, context)
        if rule:
            return Decision("id", opening.id, source, "set aside", rule)
        finding = Code.UNREAD_ID.finding(_unread_message(opening, file), source, opening.id)
        return Decision("id", opening.id, source, "reported", Rule.NO_RULE, finding=finding)


def _is_next_criterion(
    opening: Opening, above: Requirement | Case | None, meant: list[Requirement | Case]
) -> bool:
    """Return whether this is an `AC2` under one requirement, and only others have an `AC2`."""
    if above is None or opening.place != "start" or not meant:
        return False
    if not all(item.id.endswith(f"-{opening.id}") for item in meant):
        return False
    owners = {item.id.removesuffix(f"-{opening.id}") for item in meant}
    return above.id not in owners and above.id.rpartition("-AC")[0] not in owners


def _unread_message(opening: Opening, file: SpecFile) -> str:
    identifier = opening.id
    problem = f"{identifier} stands where a definition would, but no requirement came of it."
    if not file.ids.accepts(identifier):
        form = "Give it an ID such as REQ-1, or set an id_pattern that fits it and your other IDs."
    elif opening.is_mistyped:
        form = "Type it again with plain letters and a plain hyphen, not a dash."
    elif file.name.lower().endswith((".csv", ".tsv", ".json", ".yaml", ".yml", ".toml", ".xlsx")):
        form = "Give its record the fields `id` and `description`, with some text."
    else:
        form = f"Write it as `- **{identifier}** text`, as a heading, or as a row of a plain table."
    return f"{problem} {form} If it is not a requirement, add it to ignore_ids, or the file to exclude."
