import re

import pytest

from pytest_codegenie import SkillsIndexerConformance
from pytest_codegenie.skills import SkillsLoader
from pytest_codegenie.skills.index import slice_of

pytestmark = pytest.mark.req("REQ-KIT-08")


class TestOurIndexer(SkillsIndexerConformance):
    @pytest.fixture
    def indexer(self):
        return lambda paths: slice_of(SkillsLoader(paths).load_all().value).skills


BROKEN = """
from pytest_codegenie import SkillsIndexerConformance
from pytest_codegenie.skills import SkillsLoader, content_hash_bytes, read_body

def load(paths):
    return SkillsLoader(paths).load_all().value

def reads_bodies(paths):
    return [skill for skill in load(paths).skills if read_body(skill) is not None]

def follows_symlinks(paths):
    links = [e.path.resolve() for e in load(paths).per_file_errors if e.reason == "symlink_refused"]
    return load([*paths, *(link if link.is_dir() else link.parent for link in links)]).skills

def last_tier_wins(paths):
    return load(paths[::-1]).skills

def hashes_the_wrong_range(paths):
    whole_file = lambda s: content_hash_bytes(s.path.read_bytes()) if s.body_size < 9999 else s.body_blake3
    return [dict(skill) | {"body_blake3": whole_file(skill)} for skill in load(paths).skills]

def waits_on_a_fifo(paths):
    for error in load(paths).per_file_errors:
        if error.path.is_fifo(): error.path.read_bytes()
    return load(paths).skills

def ignores_its_paths(paths):
    return SkillsLoader.default().load_all().value.skills

def finds_nothing(paths):
    return []

class TestBroken(SkillsIndexerConformance):
    @pytest.fixture
    def indexer(self): return {name}
"""


def failures(project, name):
    project.tests(BROKEN.replace("{name}", name))
    run = project.pytest("-v")
    return set(re.findall(r"::(test_\w+)\S* FAILED", run.stdout)), run


@pytest.mark.parametrize(
    ("name", "failing", "says"),
    [
        ("reads_bodies", "test_holds_no_body", "peak memory 100"),
        ("follows_symlinks", "test_follows_no_symlink", "'linked'"),
        ("last_tier_wins", "test_first_tier_wins", "assert ['org'] == ['user']"),
        ("hashes_the_wrong_range", "test_ordinary_file_loads_with_true_anchors", "body_blake3 is"),
        ("ignores_its_paths", "test_reads_the_paths_that_it_is_given", "assert [] == ['a']"),
        ("waits_on_a_fifo", "test_waits_on_no_fifo", "waited for a FIFO"),
    ],
)
def test_a_broken_indexer_fails_just_for_its_fault(project, name, failing, says):
    failed, run = failures(project, name)
    assert failed == {failing}
    assert says in run.stdout


def test_an_indexer_that_finds_nothing_passes_nothing(project):
    _, run = failures(project, "finds_nothing")
    assert (run.status, "PASSED" in run.stdout) == (1, False)
