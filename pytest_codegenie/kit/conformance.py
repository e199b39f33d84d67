"""The tests that any indexer of SKILL.md files should pass."""

from __future__ import annotations

import os
import shutil
import threading
from collections.abc import Callable, Iterable
from contextlib import suppress
from itertools import combinations
from pathlib import Path

import pytest

from pytest_codegenie.kit.assertions import assert_anchors_match, assert_deterministic, field_of
from pytest_codegenie.kit.memory import assert_peak_memory
from pytest_codegenie.kit.tiers import SkillTiers
from pytest_codegenie.skills.tiers import TIERS, Tier

#: Takes the search paths, and returns the skills that won their IDs.
Indexer = Callable[[list[Path]], Iterable[object]]
#: Runs the indexer on the tiers, and returns its skills by ID.
Index = Callable[[], dict[str, object]]

_FIELDS = ("id", "applies_to_tasks", "applies_to_languages", "body_offset", "body_size", "body_blake3")
# Files as people write them, each with the ID that it must get.
_ORDINARY = {
    "plain": ("a", b"---\nname: a\ndescription: d\nlicense: MIT\n---\nBody\n"),
    "bom": ("a", b"\xef\xbb\xbf---\nname: a\n---\nBody\n"),
    "crlf": ("a", b"---\r\nname: a\r\n---\r\nBody\r\n"),
    "no-final-newline": ("a", b"---\nname: a\n---"),
    "spaces-after-fences": ("a", b"--- \nname: a\n---  \nBody\n"),
    "dashes-in-a-value": ("a", b"---\ndescription: a --- b\nname: a\n---\nBody\n"),
    "colon-in-a-value": ("a", b"---\nname: a\ndescription: Use when: asked\n---\nBody\n"),
    "number": ("123", b"---\nname: 123\n---\nBody\n"),
    "boolean": ("no", b"---\nid: no\nname: other\n---\nBody\n"),
    "impossible-date": ("a", b"---\nname: a\nupdated: 2026-02-30\n---\nBody\n"),
    "flow-style": ("a", b"---\nname: a\nmetadata: {tags: [x, y]}\n---\nBody\n"),
    "fence-in-the-body": ("a", b"---\nname: a\n---\n\nOne\n---\nTwo\n"),
    "multibyte": ("a", "---\nname: a\ndescription: déjà 見た\n---\nÜber\n".encode()),
}
# Files that must give no skill.
_BAD = {
    "unterminated": b"---\nname: bad\n",
    "no-frontmatter": b"# Just text\n",
    "no-id": b"---\ndescription: d\n---\n",
    "empty-id": b'---\nid: ""\n---\n',
    "path-in-id": b"---\nid: ../bad\n---\n",
    "python-tag": b"---\nname: bad\nx: !!python/tuple [1]\n---\n",
}


class SkillsIndexerConformance:
    """A suite of tests for an indexer. Subclass it as `TestSomething`, and give it an `indexer` fixture.

    The indexer takes the search paths, first tier first. It returns the skills that won their IDs, as
    objects or mappings with the six fields of `IndexedSkill`. It leaves bad files out and does not raise.
    """

    @pytest.fixture
    def indexer(self) -> Indexer:
        """Return the indexer to test. A subclass must override this fixture."""
        pytest.fail(
            f"{type(self).__name__} needs an `indexer` fixture: a function from search paths to skills."
        )

    @pytest.fixture
    def index(self, indexer: Indexer, skill_tiers: SkillTiers) -> Index:
        """Return a function that runs the indexer on `skill_tiers`, and returns its skills by ID."""

        def by_id() -> dict[str, object]:
            skills = list(indexer(list(skill_tiers.search_paths)))
            ids = [field_of(skill, "id") for skill in skills]
            assert len(ids) == len(set(ids)), f"an ID is indexed more than once: {ids}"
            return dict(zip(ids, skills, strict=True))

        return by_id

    def test_reads_each_tier(self, index: Index, skill_tiers: SkillTiers, skill_tier: Tier) -> None:
        """A skill is found in any tier and at any depth, whatever its folder's name."""
        skill_tiers.add_skill("a", skill_tier, tasks=["x", "y"], languages=["go"], folder="group/other-name")
        skills = index()
        assert list(skills) == ["a"]
        assert list(field_of(skills["a"], "applies_to_tasks")) == ["x", "y"]
        assert list(field_of(skills["a"], "applies_to_languages")) == ["go"]

    def test_empty_and_missing_tiers_hold_nothing(self, index: Index, skill_tiers: SkillTiers) -> None:
        """A tier that is empty or missing gives no skill and no error."""
        assert index() == {}
        shutil.rmtree(skill_tiers.user)
        skill_tiers.add_skill("a", "org")
        assert list(index()) == ["a"]

    @pytest.mark.parametrize("form", _ORDINARY)
    def test_ordinary_file_loads_with_true_anchors(
        self, index: Index, skill_tiers: SkillTiers, form: str
    ) -> None:
        """A file as people save it loads, with the default lists and the anchors of its body."""
        identifier, content = _ORDINARY[form]
        path = skill_tiers.add_raw("folder", content)
        skills = index()
        assert list(skills) == [identifier]
        assert list(field_of(skills[identifier], "applies_to_tasks")) == ["*"]
        assert list(field_of(skills[identifier], "applies_to_languages")) == ["*"]
        assert_anchors_match(skills[identifier], path)

    @pytest.mark.parametrize(("first", "later"), list(combinations(TIERS, 2)))
    def test_first_tier_wins(self, index: Index, skill_tiers: SkillTiers, first: Tier, later: Tier) -> None:
        """Of two tiers that hold one ID, the earlier wins."""
        skill_tiers.add_skill("a", later, tasks=[later])
        skill_tiers.add_skill("a", first, tasks=[first])
        assert list(field_of(index().get("a"), "applies_to_tasks") or ()) == [first]

    def test_reads_the_paths_that_it_is_given(self, index: Index, skill_tiers: SkillTiers) -> None:
        """The indexer uses its argument, and not the default folders."""
        skill_tiers.add_skill("a")
        skill_tiers.search_paths[0] = skill_tiers.user.rename(skill_tiers.home / "elsewhere")
        assert list(index()) == ["a"]

    def test_first_path_wins_within_a_tier(self, index: Index, skill_tiers: SkillTiers) -> None:
        """Path order decides an ID, and not the order in which the files were made."""
        for folder in ("m", "b", "z"):
            skill_tiers.add_skill("a", tasks=[folder], folder=folder)
        assert list(field_of(index().get("a"), "applies_to_tasks") or ()) == ["b"]

    def test_holds_no_body(self, index: Index, skill_tiers: SkillTiers) -> None:
        """Neither one large body nor many middling ones raise the peak memory to 1 MiB."""
        skill_tiers.add_skill("small")
        index()  # First imports would count towards the peak.
        path = skill_tiers.add_sparse_skill("large")
        for number in range(40):
            skill_tiers.add_sparse_skill(f"middling-{number}", body_size=60_000)
        with assert_peak_memory("1 MiB"):
            skills = index()
        assert_anchors_match(skills.get("large"), path)

    def test_holds_no_endless_frontmatter(self, index: Index, skill_tiers: SkillTiers) -> None:
        """A large file whose frontmatter never closes is left out, and is not read into memory."""
        skill_tiers.add_skill("small")
        path = skill_tiers.add_raw("endless", _BAD["unterminated"])
        index()
        os.truncate(path, 100 * 2**20)
        with assert_peak_memory("1 MiB"):
            assert list(index()) == ["small"]

    @pytest.mark.parametrize("dangling", [False, True], ids=["live", "dangling"])
    @pytest.mark.parametrize("whole_folder", [False, True], ids=["file", "folder"])
    def test_follows_no_symlink(
        self, index: Index, skill_tiers: SkillTiers, whole_folder: bool, dangling: bool
    ) -> None:
        """A linked file or folder gives no skill, whether or not its target exists."""
        skill_tiers.add_symlinked_skill("linked", whole_folder=whole_folder, dangling=dangling)
        skill_tiers.add_skill("real")
        assert list(index()) == ["real"]

    @pytest.mark.parametrize("fault", _BAD)
    def test_one_bad_file_stops_nothing(self, index: Index, skill_tiers: SkillTiers, fault: str) -> None:
        """The skills before and after a bad file still load."""
        skill_tiers.add_skill("a")
        skill_tiers.add_raw("bad", _BAD[fault])
        skill_tiers.add_skill("c")
        assert sorted(index()) == ["a", "c"]

    @pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="this system has no FIFOs")
    def test_waits_on_no_fifo(self, index: Index, skill_tiers: SkillTiers) -> None:
        """A SKILL.md that is a FIFO is left out, without waiting for a writer."""
        fifo = skill_tiers.add_skill("pipe")
        fifo.unlink()
        os.mkfifo(fifo)
        skill_tiers.add_skill("real")
        done = threading.Event()
        was_waiting = threading.Event()

        def release_reader() -> None:
            while not done.wait(2):
                # This succeeds only while a reader waits, and lets it go on.
                with suppress(OSError):
                    descriptor = os.open(fifo, os.O_WRONLY | os.O_NONBLOCK)
                    was_waiting.set()
                    os.close(descriptor)

        threading.Thread(target=release_reader, daemon=True).start()
        try:
            assert list(index()) == ["real"]
        finally:
            done.set()
        assert not was_waiting.is_set(), "the indexer waited for a FIFO's writer"

    @pytest.mark.parametrize("folder", [".git", "node_modules"])
    def test_skips_tool_folders(self, index: Index, skill_tiers: SkillTiers, folder: str) -> None:
        """Skills inside `.git` and `node_modules` are not indexed."""
        skill_tiers.add_skill("hidden", folder=f"real/{folder}/hidden")
        skill_tiers.add_skill("real")
        assert list(index()) == ["real"]

    def test_same_files_give_the_same_index(self, index: Index, skill_tiers: SkillTiers) -> None:
        """Each run gives the same skills, in the same order."""
        for number in range(9):
            skill_tiers.add_skill(f"skill-{number}", TIERS[number % 3])
        rows = assert_deterministic(lambda: [_indexed_fields(skill) for skill in index().values()])
        assert len(rows) == 9


def _indexed_fields(skill: object) -> list[object]:
    return [field_of(skill, name) for name in _FIELDS]
