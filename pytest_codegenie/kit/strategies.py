"""Hypothesis strategies for skills and tier layouts."""

from __future__ import annotations

try:
    from hypothesis import strategies as st
except ImportError as error:
    message = "The strategies need Hypothesis. Run `pip install 'pytest-codegenie[hypothesis]'`."
    raise ImportError(message) from error

from pytest_codegenie._util.hashing import content_hash_bytes
from pytest_codegenie.kit.tiers import SkillFile
from pytest_codegenie.skills.model import Skill
from pytest_codegenie.skills.tiers import TIERS, Tier

# A few fixed IDs make collisions likely. Two of them are words that YAML takes for other things.
_IDS = st.sampled_from(["review", "no", "123"]) | st.from_regex(r"[a-zé][a-z0-9._-]{0,12}", fullmatch=True)
_TASKS = st.lists(st.sampled_from(["*", "review", "migrate", "patch"]), max_size=3, unique=True)
_LANGUAGES = st.lists(st.sampled_from(["*", "python", "go", "c++"]), max_size=3, unique=True)
_BODY_PARTS = st.sampled_from([b"---\n", b"\n", b"\r\n"]) | st.binary(max_size=40)
_BODIES = st.lists(_BODY_PARTS, max_size=5).map(b"".join)


def skill_records() -> st.SearchStrategy[Skill]:
    """Return a strategy for `Skill` values that have no file behind them."""
    return st.builds(
        Skill,
        id=_IDS,
        applies_to_tasks=_TASKS,
        applies_to_languages=_LANGUAGES,
        body_offset=st.integers(0, 2**18),
        body_size=st.integers(0, 2**32),
        body_blake3=st.binary(max_size=8).map(content_hash_bytes),
        path=st.none(),
        tier=st.none() | st.sampled_from(TIERS),
        description=st.none() | st.text(max_size=20),
    )


def skill_files() -> st.SearchStrategy[SkillFile]:
    """Return a strategy for well-formed files. A body may be empty, binary, or hold fences of its own."""
    return st.builds(SkillFile, _IDS, _TASKS.map(tuple), _LANGUAGES.map(tuple), _BODIES)


def tier_layouts(max_per_tier: int = 4) -> st.SearchStrategy[dict[Tier, list[SkillFile]]]:
    """Return a strategy for the files of each tier, to pass to `skill_tiers.lay_out`.

    IDs often repeat, within and across tiers.
    """
    return st.fixed_dictionaries({tier: st.lists(skill_files(), max_size=max_per_tier) for tier in TIERS})
