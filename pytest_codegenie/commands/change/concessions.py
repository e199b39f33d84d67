"""The ways in which a change asks less of the project. Each may be right, and only a person can say so."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import fields

from pytest_codegenie._util.files import absolute, relative
from pytest_codegenie._util.words import first_few, plural
from pytest_codegenie.commands.change.comparing import Comparison, Version
from pytest_codegenie.config import Config, Project
from pytest_codegenie.config.rootdir import pytest_settings
from pytest_codegenie.specs.wording import word_diff
from pytest_codegenie.storage.locations import ATTESTATIONS, LOCK_FILE
from pytest_codegenie.trace.model import NOT_COUNTED, Trace, in_words

_FIRMEST_FIRST = ("must", "should", "may")
# Any other setting can bear on a verdict or a gate.
_HARMLESS_SETTINGS = ("reports", "junit_property", "repository_url")
# Those of pytest that can make a test pass. The ones that hide a test show by the link that is lost.
_PYTEST_SETTINGS = ("addopts", "filterwarnings", "strict", "strict_xfail", "xfail_strict")


def of_settings(before: Project, now: Project, changed: list[str]) -> Iterator[str]:
    """Yield the changes to the settings, the lock and the baseline."""
    for name in (field.name for field in fields(Config)):
        if name not in _HARMLESS_SETTINGS and getattr(before.config, name) != getattr(now.config, name):
            yield f"The setting `{name}` was changed."
    old = pytest_settings(before.root, _PYTEST_SETTINGS) or {}
    new = pytest_settings(now.root, _PYTEST_SETTINGS) or {}
    for name in _PYTEST_SETTINGS:
        if old.get(name) != new.get(name):
            yield f"pytest's setting `{name}` was changed."
    if LOCK_FILE in changed:
        yield f"{LOCK_FILE} was changed, which says that a person has reviewed the requirements."
    if now.config.baseline and relative(absolute(now.root / now.config.baseline), now.root) in changed:
        yield f"The baseline {now.config.baseline} was changed."


def of_requirements(comparison: Comparison, changed: list[str]) -> Iterator[str]:
    """Yield the requirements that are removed, deferred, downgraded or attested, or whose tests do less."""
    for requirement in comparison.removed:
        if requirement.verdict not in NOT_COUNTED:
            yield f"{requirement.key} was removed."
    subjects: dict[str, str] = {}
    for key, new in comparison.new.items():
        old = comparison.old.get(key)
        verdict = new.requirement.verdict
        if verdict in NOT_COUNTED:
            if old is None or old.requirement.verdict not in NOT_COUNTED:
                yield f"{key} is now {verdict}, and does not count."
        elif old is not None:
            yield from _downgrades(key, old, new)
            yield from _weaker_tests(key, old, new)
        subjects |= {each.record: each.subject for each in new.requirement.attestations}
    for name in changed:
        if name in subjects:
            yield f"{subjects[name]} was attested, in {name}."
        elif name.startswith(f"{ATTESTATIONS}/"):
            yield f"The attestation {name} was changed or removed."


def new_waivers(comparison: Comparison, run: Trace) -> Iterator[str]:
    """Yield the waivers that the base lacks. A test may add one as it runs."""
    ran = {requirement.key: requirement for requirement in run.requirements}
    for key, new in comparison.new.items():
        reasons = {waiver.reason for waiver in ran.get(key, new.requirement).waivers}
        if key in comparison.old:
            reasons -= {waiver.reason for waiver in comparison.old[key].requirement.waivers}
        for reason in sorted(reasons):
            yield f"{key} is now waived: {reason.rstrip('.')}."


def edits_to_read(comparison: Comparison, changed: list[str]) -> Iterator[str]:
    """Yield the edits that may ask less, though no count shows it: of a requirement, or a test's code."""
    # A fixture or hook there can make any test pass.
    edited = dict.fromkeys(name for name in changed if name.rpartition("/")[2] == "conftest.py")
    for key, old in comparison.old.items():
        new = comparison.new[key]
        if old.substance.text != new.substance.text:
            yield f"{key} was reworded: {word_diff(old.substance.text, new.substance.text)}"
        elif old.substance != new.substance and old.substance.status == new.substance.status:
            yield f"The attributes or planned steps of {key} were changed."
        for name, test in new.tests.items():
            if name in old.tests and old.tests[name].body != test.body:
                edited[name] = None
    if edited:
        yield f"Edited, so see that no less is checked: {first_few(edited)}."


def _downgrades(key: str, old: Version, new: Version) -> Iterator[str]:
    then = old.requirement
    now = new.requirement
    if _FIRMEST_FIRST.index(now.level) > _FIRMEST_FIRST.index(then.level):
        yield f"{key} was lowered from {then.level} to {now.level}."
    dropped = [method for method in then.methods if method not in now.methods]
    if dropped:
        yield f"{key} is no longer to be verified by {in_words(dropped)}."


def _weaker_tests(key: str, old: Version, new: Version) -> Iterator[str]:
    newcomers = [test for name, test in new.tests.items() if name not in old.tests]
    for name, then in old.tests.items():
        now = new.tests.get(name)
        if now is None and then in newcomers:
            newcomers.remove(then)  # Only renamed or moved.
        elif now is None:
            yield f"{key} has lost its test {name}."
        elif now.body.assertions < then.body.assertions:
            had = plural(then.body.assertions, "assertion")
            yield f"{name} has {now.body.assertions} of the {had} it had."
        elif now.items < then.items:
            yield f"{name} has {now.items} of the {then.items} sets of parameters it had."
