"""Every setting, with its type, default and meaning.

To add one, add a field here and a row to `docs/options.md`. `value_types.py` has the types to choose from.
"""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Annotated, Any

from pytest_codegenie.config import value_types as types
from pytest_codegenie.config.lazy_pydantic import After, Before

#: The layers of checks that a task passes, with what each is for.
LAYERS = {
    "T0": "static checks",
    "T1": "touched tests",
    "T2": "module",
    "T3": "whole repository",
    "T4": "risk-driven",
}

_NO_UNKNOWN_KEYS = {"extra": "forbid"}


@dataclass(frozen=True)
class ProbeSettings:
    """The `probes` table, which configures `codegenie probes`."""

    __pydantic_config__ = _NO_UNKNOWN_KEYS

    #: From the name of each entry point to its shapes.
    entry_points: types.EntryPoints = field(default_factory=dict)
    #: The time limit of one probe. A probe that takes longer has failed.
    timeout: types.Seconds | None = None
    #: The time limit of all probes and replays together.
    budget: types.Seconds | None = None
    #: The least consequence that is worth promoting.
    floor: types.Floor = "user-visible"


@dataclass(frozen=True)
class Layer:
    """One entry of the `layers` table: the command that checks a layer, or why the layer is skipped."""

    __pydantic_config__ = _NO_UNKNOWN_KEYS

    #: A string goes to the shell. It is empty if the layer is skipped.
    command: types.Command = ""
    #: Why the layer is skipped.
    skip: types.String = ""
    #: The command's time limit.
    timeout: types.Seconds = 3600


@dataclass(frozen=True)
class Rule:
    """One entry of `rules`: a gate on some of the requirements."""

    __pydantic_config__ = _NO_UNKNOWN_KEYS

    #: Which requirements. Without it, those that no other rule takes.
    where: types.Conditions = field(default_factory=dict)
    require: types.Required | None = None
    fail_under: types.Percentage | None = None
    #: Each needs evidence of every method that its spec names.
    every_method: types.Flag = False


def _asks_for_something(rule: Rule) -> Rule:
    if rule.require is None and rule.fail_under is None and not rule.every_method:
        raise ValueError("a table with require, fail_under or every_method")
    return rule


def _lone_command_as_table(written: Any) -> Any:
    if isinstance(written, dict):
        return written
    return {"command": written}


def _command_or_skip(layer: Layer) -> Layer:
    """Return the layer if it has either a command or a reason to skip it, and not both."""
    if bool(layer.command) == bool(layer.skip.strip()):
        raise ValueError('a command, {command = "...", timeout = SECONDS} or {skip = "reason"}')
    return layer


def _known_layers(layers: Mapping[str, Layer]) -> Mapping[str, Layer]:
    for name in layers:
        if name not in LAYERS:
            raise ValueError(f"a table whose keys are among {', '.join(LAYERS)}, and {name!r} is not")
    return layers


_Layer = Annotated[Layer, Before(_lone_command_as_table), After(_command_or_skip)]
_Layers = Annotated[Mapping[str, _Layer], After(_known_layers)]
_Rule = Annotated[Rule, Before(types.underscore_keys), After(_asks_for_something)]
_Probes = Annotated[ProbeSettings, Before(types.underscore_keys)]


@dataclass(frozen=True)
class Config:
    """A project's settings. Paths start at the project's root."""

    #: Files, folders or globs of specs. Without any, the usual folders are searched.
    specs: types.Paths = ()
    #: Paths or globs that are not specs.
    exclude: types.Paths = ()
    #: Read only the IDs that have one of these prefixes.
    prefixes: types.Strings = ()
    #: Read only the IDs that match this regular expression.
    id_pattern: types.IdPattern | None = None
    #: IDs or globs that are not requirements, though they stand where a definition would.
    ignore_ids: types.Strings = ()
    #: Other marker names to read, besides `req`.
    markers: types.MarkerNames = ()
    #: From a glob of requirement keys to why they are postponed. The reason may be empty.
    deferred: types.OptionalReasons = field(default_factory=dict)
    #: Let a skipped test beside a passed one count as verified.
    allow_skips: types.Flag = False
    #: Paths, node IDs or marker expressions to take out of the suite.
    exclude_tests: types.Paths = ()
    #: Also link the defined IDs that a test's docstring names.
    docstrings: types.Flag = False
    #: `KIND[:PATH]` of each report that a traced run without `--req-report` writes.
    reports: types.Paths = ()
    #: Fail on an error finding, or on a counted requirement that is not verified.
    strict: types.Flag = False
    #: The strict gate, at `verified`, `checked` or `sensitive`.
    require: types.Required | None = None
    #: Fail if fewer than this percentage of the requirements are verified.
    fail_under: types.Percentage | None = None
    #: Fail on a regression or a new gap against this trace.
    baseline: types.OnePath | None = None
    #: Gates on some of the requirements.
    rules: tuple[_Rule, ...] = ()
    #: The labels of the runs that only together speak for the project.
    expect: types.Strings = ()
    #: From an ID or glob to how it is verified, where its spec does not say.
    methods: types.MethodsById = field(default_factory=dict)
    #: Keys or globs of further attributes whose change needs no review. `!KEY` takes one off the list.
    bookkeeping: types.Strings = ()
    #: From a finding's code to `error`, `warning` or `ignore`.
    severity: types.Levels = field(default_factory=dict)
    #: Add each test's requirements to pytest's own JUnit XML.
    junit_property: types.Flag = False
    #: Where the repository can be browsed, for the links in reports.
    repository_url: types.WebAddress | None = None
    #: From `id`, `title`, `text` or `status` to the ReqIF attribute that holds it.
    reqif_fields: types.ReqifFields = field(default_factory=dict)
    #: The production code, where the names of files and folders would mislead.
    source: types.Paths = ()
    #: From a glob of requirement keys to why their tests need not notice broken code.
    waivers: types.RequiredReasons = field(default_factory=dict)
    #: The entry points and limits of runtime probes.
    probes: _Probes = field(default_factory=ProbeSettings)
    #: From a key of `LAYERS` to the check that a task must pass there.
    layers: _Layers = field(default_factory=dict)
    #: From a test file, folder or glob to the qualifier of the IDs there that have none.
    test_specs: types.QualifiersByPath = field(default_factory=dict)

    @property
    def marker_names(self) -> frozenset[str]:
        """The names of all markers that link a test to a requirement."""
        return frozenset({"req", *self.markers})
