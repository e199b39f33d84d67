import queue
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from pytest_codegenie.commands.skills.cache import refresh_catalogs

from skill_samples import TRIAGE, UDS


def start_stalled_refresh(registry):
    registry.requests.clear()
    registry.stall(on="/blobs/")
    process = subprocess.Popen([sys.executable, "-m", "pytest_codegenie", "skills", "cache", "refresh"])
    while not any("/blobs/" in request.path for request in registry.requests):
        assert process.poll() is None
        time.sleep(0.02)
    return process


@pytest.mark.probe("skills providers", "interrupted-sequence", caller="a user", consequence="data")
@pytest.mark.req("TEST-SKILLPROV-24")
def test_killed_refresh(skills, github, catalog_file):
    skills.data("cache", "refresh")
    before = catalog_file.read_bytes()
    github.add_file("x/SKILL.md", "---\nname: x\n---")
    process = start_stalled_refresh(github)
    assert skills.names() == [TRIAGE, UDS]
    process.kill()
    process.wait()
    assert catalog_file.read_bytes() == before
    github.heal()
    assert skills.data("cache", "refresh")["skill_count"] == 3


@pytest.mark.probe("skills providers", "concurrent-actors", caller="a user", consequence="data")
@pytest.mark.req("TEST-SKILLPROV-25")
def test_two_refreshes_at_once(skills, github):
    first = start_stalled_refresh(github)
    github.add_file("x/SKILL.md", "---\nname: x\n---")
    progress = queue.SimpleQueue()
    with ThreadPoolExecutor() as pool:
        second = pool.submit(refresh_catalogs, progress=progress.put)
        try:
            assert progress.get(timeout=60) == "Waiting for another codegenie"
            with pytest.raises(TimeoutError):
                second.result(timeout=0.2)
            assert sum("/commits/" in request.path for request in github.requests) == 1
        finally:
            github.heal()
        assert (first.wait(60), second.result(60).errors) == (0, [])
    assert skills.names() == [TRIAGE, UDS, "x"]
