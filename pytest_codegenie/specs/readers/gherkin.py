"""Read the tagged scenarios of a Gherkin feature file. What the tags name is settled at assembly."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from typing import Any

from gherkin.errors import CompositeParserException, ParserException
from gherkin.parser import Parser

from pytest_codegenie.errors import UnreadableError
from pytest_codegenie.findings import Source
from pytest_codegenie.specs.ids import normalise
from pytest_codegenie.specs.model import Document, Scenario, SpecFile, SpecInfo, Tag
from pytest_codegenie.specs.readers.git_conflicts import check_no_conflict

#: A Feature, Rule, Background, Scenario, Examples or step, as the parser gives it.
_Node = Mapping[str, Any]

_PLACE_IN_MESSAGE = re.compile(r"\(\d+:\d+\): ")
_UNEXPECTED_LINE = re.compile(r"expected: .*?, got (?P<line>'.*')")


def read(file: SpecFile) -> Document:
    """Return a document with each scenario that has or inherits a tag."""
    check_no_conflict(file.text)
    feature = _parse(file.text).get("feature")
    if feature is None:
        return Document(SpecInfo(file.name))
    scenarios = [scenario for scenario in _scenarios_in(feature, [], [], file.name) if scenario.tags]
    return Document(SpecInfo(file.name, feature["name"]), scenarios=scenarios)


def _parse(text: str) -> _Node:
    try:
        # Version 29 opens the file that a text of one line happens to name. No path has a last line break.
        return Parser().parse(f"{text}\n")
    except CompositeParserException as errors:
        raise _unreadable(errors.errors[0], text) from errors
    except ParserException as error:
        raise _unreadable(error, text) from error


def _unreadable(error: ParserException, text: str) -> UnreadableError:
    problem = _PLACE_IN_MESSAGE.sub("", str(error), count=1).partition(", expected: ")[0]
    unexpected = _UNEXPECTED_LINE.fullmatch(problem)
    if unexpected:
        problem = f"{unexpected['line'][:80]} cannot stand here"
    fix = "Correct it. A file in another language than English starts with a line such as `# language: de`."
    last_line = text.rstrip("\n").count("\n") + 1
    return UnreadableError(f"It is not Gherkin: {problem}. {fix}", min(error.location["line"], last_line))


def _scenarios_in(group: _Node, inherited: list[Tag], background: list[str], path: str) -> Iterator[Scenario]:
    """Yield the scenarios of a Feature or Rule."""
    tags = inherited + _tags_of(group, [], path)
    if not any("background" not in child for child in group["children"]):
        # Its tags ask for something that has no scenario yet.
        yield Scenario(group["name"], _source_of(group, path), [], tags, is_placeholder=True)
    for child in group["children"]:
        if "background" in child:
            background = background + _steps_of(child["background"])
        elif "rule" in child:
            yield from _scenarios_in(child["rule"], tags, background, path)
        else:
            yield from _parts_of(child["scenario"], tags, background, path)


def _parts_of(node: _Node, inherited: list[Tag], background: list[str], path: str) -> Iterator[Scenario]:
    """Yield the scenario whole or, if some of its Examples have tags, once for each of its Examples."""
    steps = _steps_of(node)
    tables = node["examples"]
    rows = [row for examples in tables for row in _rows_of(examples)]
    tags = inherited + _tags_of(node, steps + rows, path)
    if not any(examples["tags"] for examples in tables):
        yield Scenario(node["name"], _source_of(node, path), background + steps + rows, tags)
        return
    for number, examples in enumerate(tables, 1):
        own_steps = steps + _rows_of(examples)
        own_tags = _tags_of({**examples, "name": node["name"]}, own_steps, path)
        # Examples without rows are run by nothing, and matter only for what their own tags ask.
        if examples["tableBody"] or own_tags:
            source = _source_of(examples, path)
            part = examples["name"] or str(number)
            yield Scenario(node["name"], source, background + own_steps, tags + own_tags, part)


def _tags_of(node: _Node, steps: list[str], path: str) -> list[Tag]:
    """Return the node's own tags, each with the node's words."""
    description = [line.strip() for line in node["description"].split("\n")]
    text = "\n".join(filter(None, [node["name"], *description, *steps]))
    tags = []
    for tag in node["tags"]:
        name = normalise(tag["name"]).removeprefix("@")
        tags.append(Tag(name, _source_of(tag, path), node["name"], text))
    return tags


def _steps_of(node: _Node) -> list[str]:
    """Return a line for each step, and for each row or text that a step is given."""
    lines = []
    for step in node["steps"]:
        lines.append(step["keyword"] + step["text"])
        if "dataTable" in step:
            lines += map(_row_as_text, step["dataTable"]["rows"])
        if "docString" in step:
            lines.append(step["docString"]["content"])
    return lines


def _rows_of(examples: _Node) -> list[str]:
    if not examples["tableBody"]:
        return []
    return [_row_as_text(row) for row in [examples["tableHeader"], *examples["tableBody"]]]


def _row_as_text(row: _Node) -> str:
    return f"| {' | '.join(cell['value'] for cell in row['cells'])} |"


def _source_of(node: _Node, path: str) -> Source:
    return Source(path, node["location"]["line"])
