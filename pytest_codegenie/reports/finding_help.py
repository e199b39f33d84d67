"""What each kind of finding means and what to do about it, for a reader who does not have the manual."""

from __future__ import annotations

from pytest_codegenie.findings import Code

_HELP: dict[str, tuple[str, str]] = {
    Code.UNREADABLE_SPEC: (
        "A spec cannot be read, and may hold any requirement.",
        "Repair it, or list it in exclude.",
    ),
    Code.UNREAD_ID: (
        "An ID stands where a definition would, and no requirement came of it.",
        "`codegenie specs --explain ID` says why. Rewrite it, or list it in ignore_ids.",
    ),
    Code.DUPLICATE_ID: ("An ID has a second definition with other text.", "Give one of them another ID."),
    Code.PARENT_CYCLE: ("Requirements are each other's parents.", "Remove one of the links."),
    Code.UNREAD_FILE: (
        "A document among the specs was not read.",
        "Save it in a form that is read, or list it in exclude.",
    ),
    Code.RESTATED_ID: (
        "An ID is stated again in other words, and only the first counts.",
        "Make them agree, or give it another ID.",
    ),
    Code.EMPTY_SPEC: (
        "A named spec defines nothing.",
        "Open each requirement with its ID, or set id_pattern.",
    ),
    Code.MISSING_ID: ("A requirement has text and no ID, so it is not counted.", "Give it an ID."),
    Code.MISSING_DESIGN_DOC: (
        "A spec names a design document that is not in the project.",
        "Correct the path.",
    ),
    Code.MISSING_IN_DESIGN: (
        "The design document lacks a traceability row's ID.",
        "Add it there, or remove the row.",
    ),
    Code.UNKNOWN_PARENT: ("No spec defines a requirement's parent.", "Add its spec, or correct the ID."),
    Code.UNDEFINED_CASE: ("A table lists a case that nothing describes.", "Describe it, or correct the ID."),
    Code.ORPHAN_CASE: (
        "No requirement lists a planned case.",
        "Add it to the traceability table, or remove it.",
    ),
    Code.UNKNOWN_ID: ("A marker or link names an ID that no spec defines.", "Define it, or correct the ID."),
    Code.AMBIGUOUS_ID: ("Several specs define the ID.", "Write its key, add spec=, or set test_specs."),
    Code.BAD_MARKER: ("A marker has no ID, or an argument of the wrong type.", "Give it the ID as a string."),
    Code.LOST_MARKER: ("A marker reached no collected test.", "Put it on a test that pytest collects."),
    Code.MISSING_TEST: ("A spec names a test that the suite lacks.", "Write the test, or correct the name."),
    Code.UNBOUND_CASE: ("No test carries out a planned case.", "Mark a test with the case's ID."),
    Code.WITHDRAWN_LINKED: ("A test still links a withdrawn requirement.", "Remove the link."),
    Code.TEST_WEAKENED: (
        "A locked test has lost assertions, or its link.",
        "Restore it, or run `codegenie lock`.",
    ),
    Code.DROPPED_REQUIREMENT: (
        "A locked requirement was deferred, withdrawn or removed.",
        "Restore it, or run `codegenie lock`.",
    ),
    Code.OLD_LOCK: (
        "The lock has entries that cover only the text.",
        "Review the specs, and run `codegenie lock`.",
    ),
    Code.UNUSED_ATTESTATION: (
        "An attestation is of an ID that its spec no longer defines.",
        "Attest the new ID, and remove the record.",
    ),
    Code.NO_ASSERTION: ("A linked test has no check that can fail.", "Add one, or give the marker a waiver."),
    Code.BAD_PROBE: ("A probe's marker is wrong.", "Correct its arguments."),
    Code.HOLLOW: (
        "A requirement's tests noticed no broken code.",
        "Check the results that the requirement is about.",
    ),
    Code.NOT_RED: (
        "A new test did not fail before the change.",
        "Make it depend on the change, or mark it as a characterization.",
    ),
    Code.UNUSED_WAIVER: ("A waiver excuses nothing.", "Remove it."),
    Code.UNUSED_SETTING: ("An entry in the settings matches nothing.", "Correct or remove it."),
}


def help_for(code: str) -> tuple[str, str]:
    """Return the meaning of a finding's code, and the fix. Another package's code gets general words."""
    return _HELP.get(code, (f"A spec reader reported {code}.", "See the finding's message."))
