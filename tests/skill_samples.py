"""What the tests of skills and their providers share."""

from pytest_codegenie.skills import SkillsLoader

from harness import REPOSITORY

FIXTURES = REPOSITORY / "fixtures"
# The two valid skills in fixtures/skills/.
TRIAGE = "j1939_compare_triage"
UDS = "uds_trace_minimal"


def load(tiers):
    return SkillsLoader(tiers.search_paths).load_all().value


def ids(skills):
    return [skill.id for skill in skills]
