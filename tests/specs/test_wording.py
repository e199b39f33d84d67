"""How two versions of a spec are compared."""

import pytest

from pytest_codegenie import extensions
from pytest_codegenie.config import Project
from pytest_codegenie.findings import Source
from pytest_codegenie.specs.changes import spec_changes
from pytest_codegenie.specs.model import Requirement
from pytest_codegenie.specs.wording import pair_up, word_diff, words_of


def test_words_have_no_markup_outside_code():
    requirement = Requirement("FR-1", "Title", "It **shall**\n keep `*a*` and _b_ c_d_.", Source("a.md", 1))
    assert words_of(requirement) == "Title It shall keep *a* and b c_d_."


@pytest.mark.parametrize(
    ("old", "new", "diff"),
    [
        ("a b", "a c", "a [-b-]{+c+}"),
        ("1 2 3 4 5 x 6 7 8 9 0", "1 2 3 4 5 6 7 8 9 0", "… 2 3 4 5 [-x-] 6 7 8 9 …"),
        ("1 2 3 4 5 6 7 8 9", "x 1 2 3 4 5 6 7 8 9 y", "{+x+} 1 2 3 4 … 6 7 8 9 {+y+}"),
    ],
)
def test_word_diff(old, new, diff):
    assert word_diff(old, new) == diff


def test_requirements_are_paired_across_edits_and_moves():
    old = [("a", "FR-1", "edited"), ("a", "FR-2", "moved"), ("a", "FR-3", "both"), ("a", "FR-4", "x")]
    new = [("b", "FR-3", "both!"), ("b", "FR-2", "moved"), ("a", "FR-1", "edited!")]
    new += [("b", "FR-4", "one of two"), ("c", "FR-4", "the other")]
    assert pair_up(old, new) == {0: 2, 1: 1, 2: 0}


def test_reworded_since_a_commit(project):
    project.spec("FR-1", "FR-2")
    commit = project.commit()
    project.write(
        "specs/spec.md", "- FR-1: The system shall do it.\n- FR-2: It shall not.\n- FR-3: It is new."
    )
    readers = extensions.spec_readers()
    arguments = (Project(project.root), readers, commit)
    assert spec_changes(*arguments, ["specs/spec.md"], project.catalog()).keys == {"FR-2", "FR-3"}
    assert spec_changes(*arguments, ["calc.py"], project.catalog()).keys == set()
