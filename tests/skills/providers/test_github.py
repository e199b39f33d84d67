import json
import socket
import time
from pathlib import Path

import pytest

from pytest_codegenie import SkillRegistry
from pytest_codegenie.skills.providers import cache, github_api
from pytest_codegenie.skills.providers import github as github_module

from skill_samples import UDS

TOKEN = "test-token-5f3a9c"


@pytest.fixture
def waits(monkeypatch):
    """The waits that the client asks for, without the waiting."""
    asked = []
    monkeypatch.setattr(github_api.time, "sleep", asked.append)
    return asked


def add_skills(registry, count):
    for number in range(count):
        registry.add_file(f"s{number}/SKILL.md", f"---\nname: s{number}\n---\nBody")


def api_requests(registry):
    return sum(request.to_api for request in registry.requests)


@pytest.mark.req("TEST-SKILLPROV-23")
@pytest.mark.parametrize("tree_limit", [100_000, 50], ids=["whole", "truncated"])
def test_a_thousand_skills_take_a_handful_of_requests(skills, github, tree_limit):
    add_skills(github, 1000)
    for number in range(80):
        github.add_file(f"s999/reference/{number}.md", str(number))
    github.tree_limit = tree_limit
    assert (skills.data("cache", "refresh")["skill_count"], api_requests(github)) == (1002, 3)
    assert ("too large to list" in skills.warnings) == (tree_limit == 50)
    entry = Path(skills.data("fetch", "s999")["local_entry_path"])
    assert ((entry.parent / "reference/79.md").read_text(), api_requests(github)) == ("79", 4)
    for request in filter(lambda request: request.to_api, github.requests):
        assert request.headers["user-agent"].startswith("pytest-codegenie/")
        assert request.headers["x-github-api-version"] == "2022-11-28"


@pytest.mark.req("TEST-SKILLPROV-23", "TEST-SKILLPROV-18")
def test_submodules_and_files_that_the_archive_leaves_out(skills, github):
    add_skills(github, 5)
    github.export_ignore, github.submodules = ["s1/SKILL.md"], ["s1/vendor"]
    assert (skills.data("cache", "refresh")["skill_count"], api_requests(github)) == (7, 4)
    assert not Path(skills.data("fetch", "s1")["local_entry_path"]).with_name("vendor").exists()
    assert "s1/vendor is a link or submodule" in skills.warnings


FAULTS = {
    "error": (lambda r, on: r.fail(503, on=on), "HTTP 503", 3),
    "not-found": (lambda r, on: r.fail(404, on=on), "A private one needs a GITHUB_TOKEN", 1),
    "forbidden": (lambda r, on: r.fail(403, on=on, message="SAML enforcement"), "SAML enforcement", 1),
    "hang-up": (lambda r, on: r.cut_off(on=on), "Check the network", 3),
    "garbage": (lambda r, on: r.tamper(lambda body: b"<html>", on=on), "Cannot get", 1),
    "wrong-shape": (lambda r, on: r.tamper(lambda body: b"[1]", on=on), "Cannot get", 1),
    "loop": (lambda r, on: r.redirect(f"{on}again", on=on), "redirects too often", 6),
}


@pytest.mark.probe("skills providers", "dependency-failure", caller="a user", consequence="data")
@pytest.mark.req("TEST-SKILLPROV-13")
@pytest.mark.parametrize("fault", FAULTS)
@pytest.mark.parametrize("step", ["/commits/", "/trees/", "/archive/", "/blobs/"])
def test_failed_download(skills, github, waits, step, fault):
    add_skills(github, 5)
    commit = skills.data("cache", "refresh")["entries"][0]["commit"]
    add_skills(github, 6)
    inject, says, tries = FAULTS[fault]
    inject(github, step)
    github.requests.clear()
    command = ["fetch", UDS] if step == "/blobs/" else ["cache", "refresh"]
    assert says in skills.error("SKILL_FETCH_FAILED", *command)
    assert sum(step in request.path for request in github.requests) == tries - (
        fault == "loop" and step == "/archive/"
    )
    assert skills.data("cache", "list")["entries"][0]["commit"] == commit


@pytest.mark.req("TEST-SKILLPROV-13")
def test_a_passing_fault_is_retried(skills, github, waits):
    add_skills(github, 5)
    github.fail(502, times=2)
    github.cut_off(on="/archive/", times=1)
    assert (skills.data("cache", "refresh")["skill_count"], waits) == (7, [0.5, 1, 0.5])


@pytest.mark.probe("skills providers", "dependency-slowness", caller="a user", consequence="data")
@pytest.mark.req("TEST-SKILLPROV-13")
def test_time_out_and_no_server(skills, registry, waits):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        skills.data(
            "provider",
            "add",
            "gone",
            registry.source,
            f"--api-url=http://127.0.0.1:{unused.getsockname()[1]}",
        )
        assert "refused" in skills.error("SKILL_FETCH_FAILED", "cache", "refresh")
    skills.data("provider", "add", "slow", registry.source, "--api-url", registry.api_url, "--timeout=0.1")
    registry.stall()
    assert "timed out after 0.1 s" in skills.error(
        "SKILL_FETCH_FAILED", "cache", "refresh", "--provider=slow"
    )


@pytest.mark.req("TEST-SKILLPROV-13")
def test_one_failing_provider_stops_no_other(skills, github):
    skills.data("provider", "add", "disk", github.folder)
    github.fail(404)
    run = skills.text("cache", "refresh", "--json")
    assert (run.status, [entry["provider"] for entry in run.envelope["data"]["entries"]]) == (3, ["disk"])


@pytest.mark.req("TEST-SKILLPROV-13")
def test_wrong_bytes_are_never_cached(skills, github, skill_tiers):
    skills.data("cache", "refresh")
    github.tamper(lambda body: json.dumps({"content": "RXZpbA=="}).encode(), on="/blobs/")
    assert "is not the file that the catalog lists" in skills.error("SKILL_FETCH_FAILED", "fetch", UDS)
    assert list(skill_tiers.home.rglob(f"{UDS}*")) == []


@pytest.mark.req("TEST-SKILLPROV-13")
@pytest.mark.parametrize("keep", [0.5, 0.99])
def test_an_archive_that_ends_early_is_no_smaller_catalog(skills, github, keep):
    add_skills(github, 50)
    github.tree_limit = 1
    github.tamper(lambda body: body[: int(len(body) * keep)], on="/archive/")
    assert "archive is damaged" in skills.error("SKILL_FETCH_FAILED", "cache", "refresh")


@pytest.mark.probe("skills providers", "extreme-size", caller="a user", consequence="data")
@pytest.mark.req("TEST-SKILLPROV-13")
@pytest.mark.parametrize(
    ("module", "limit", "says"),
    [
        (github_module, "MAX_ARCHIVE_BYTES", "is larger than"),
        (github_module, "MAX_UNPACKED_BYTES", "unpacks to over"),
        (cache, "MAX_SKILL_BYTES", "too large"),
        (cache, "MAX_SKILL_FILES", "too large"),
        (cache, "MAX_FILE_BYTES", "too large"),
    ],
)
def test_size_limits(skills, github, monkeypatch, module, limit, says):
    add_skills(github, 1)
    for number in range(5):
        github.add_file(f"s0/{number}.md", "text")
    skills.data("cache", "refresh")
    monkeypatch.setattr(module, limit, 5)
    assert says in skills.error("SKILL_FETCH_FAILED", "fetch", "s0")


@pytest.mark.req("TEST-SKILLPROV-13")
def test_an_entry_that_does_not_exist(skills, source):
    (source.folder / f"{UDS}.md").unlink()
    skills.data("cache", "refresh")
    assert f"{UDS}.md does not exist" in skills.warnings
    assert "does not exist" in skills.error("SKILL_FETCH_FAILED", "fetch", UDS)


@pytest.mark.req("TEST-SKILLPROV-26")
def test_short_rate_limits_are_waited_out(skills, github, waits):
    github.rate_limit(retry_after=7, times=1)
    github.rate_limit(reset_in=30, times=1)
    started = time.time()
    skills.data("cache", "refresh")
    assert waits[0] == 7
    assert 30 - (time.time() - started) <= waits[1] <= 31


@pytest.mark.req("TEST-SKILLPROV-26")
@pytest.mark.parametrize(
    ("limit", "says", "requests"),
    [
        (lambda registry: registry.rate_limit(), "in 60 minutes, or set GITHUB_TOKEN", 1),
        (lambda registry: registry.rate_limit(retry_after=90), "in 90 s", 1),
        (lambda registry: registry.rate_limit(retry_after=1), "in 1 s", 3),
        (lambda registry: registry.fail(429), "in 61 s", 1),
    ],
    ids=["hourly", "long", "repeated", "no-header"],
)
def test_lasting_rate_limits_stop_the_client(skills, github, waits, limit, says, requests):
    limit(github)
    assert says in skills.error("SKILL_FETCH_FAILED", "cache", "refresh")
    assert len(github.requests) == requests


@pytest.mark.req("TEST-SKILLPROV-27")
def test_token_goes_to_the_api_alone(skills, github, skill_tiers, monkeypatch):
    add_skills(github, 5)
    github.token = TOKEN
    assert "GITHUB_TOKEN" in skills.error("SKILL_FETCH_FAILED", "cache", "refresh")
    github.requests.clear()
    monkeypatch.setenv("GITHUB_TOKEN", f"{TOKEN}\n")
    github.redirect("/repos/acme/skills/commits/main", on="/commits/HEAD")
    runs = [
        skills.text(*args)
        for args in (["cache", "refresh"], ["fetch", UDS, "--install=user"], ["provider", "list"])
    ]
    assert [run.status for run in runs] == [0, 0, 0]
    assert {(r.to_api, r.headers.get("authorization")) for r in github.requests} == {
        (True, f"Bearer {TOKEN}"),
        (False, None),
    }

    github.fail(401, message=f"{TOKEN} has expired")
    runs.append(skills.text("cache", "refresh"))
    assert "*** has expired" in runs[-1].stderr
    monkeypatch.setenv("GITHUB_TOKEN", f"{TOKEN}\nX: y")
    runs.append(skills.text("cache", "refresh"))
    assert (runs[-1].status, [TOKEN in run.words for run in runs]) == (3, [False] * 5)
    assert [
        path for path in skill_tiers.home.rglob("*") if path.is_file() and TOKEN in path.read_text()
    ] == []


@pytest.mark.req("TEST-SKILLPROV-27")
def test_a_redirect_to_another_api_carries_no_token(skills, github, monkeypatch):
    monkeypatch.setenv("GITHUB_TOKEN", TOKEN)
    other = SkillRegistry(github.folder)
    try:
        github.redirect(f"{other.api_url}/repos/acme/skills/commits/{github.commit}?x", on="/commits/")
        assert other.commit == github.commit
        skills.data("cache", "refresh")
    finally:
        other.close()
    assert [request.headers.get("authorization") for request in other.requests] == [None]


@pytest.mark.req("TEST-SKILLPROV-13")
def test_a_missing_certificate_file(skills, github, monkeypatch, tmp_path):
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "gone.pem"))
    assert "SSL_CERT_FILE" in skills.error("SKILL_FETCH_FAILED", "cache", "refresh")
