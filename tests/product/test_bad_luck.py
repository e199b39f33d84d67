"""Full disks, kills, second writers, files from the future, and faults of our own."""

import json
import sys
import threading

import pytest

from pytest_codegenie._util.files import write_atomically

from harness import REPOSITORY

# Python turns the signal of this limit into the error of a full disk.
FULL_DISK = """
    import resource, sys
    resource.setrlimit(resource.RLIMIT_FSIZE, (2048 if {!r} in sys.orig_argv else -1, -1))
"""


@pytest.fixture
def passing(project):
    project.spec(*(f"FR-{n}" for n in range(40)))
    project.tests('@pytest.mark.req([f"FR-{n}" for n in range(40)])\ndef test_a(): assert 2 > 1')
    return project


def with_fault(project, code):
    """Make each later run start a new Python that runs `code` first."""
    project.write("../site/sitecustomize.py", code)
    project.env["PYTHONPATH"] = str(project.root.parent / "site")
    project.env["PYTHONDONTWRITEBYTECODE"] = "1"


def stored(project):
    return {name: data for name, data in project.snapshot().items() if "codegenie" in name or "req-" in name}


@pytest.mark.req("REQ-SAFE-03")
def test_a_full_disk(passing):
    reports = ["--req-report=json", "--req-report=html", "--req-strict"]
    assert (passing.pytest(*reports).status, passing.codegenie("lock").status) == (0, 0)
    passing.edit("specs/spec.md", "do it.", "do it. ")
    before = stored(passing)
    with_fault(passing, FULL_DISK.format("pytest"))
    run = passing.pytest(*reports)
    assert (run.status, "1 passed" in run.words, "Cannot write" in run.words) == (3, True, True)
    after = stored(passing)
    assert after.pop("reports/req-trace.json.unfinished")
    (note_on_last_results,) = after.keys() - before.keys()
    assert (".unfinished-" in note_on_last_results, after.pop(note_on_last_results)) == (True, b"")
    assert after == before
    with_fault(passing, FULL_DISK.format("lock"))
    passing.edit("specs/spec.md", "shall", "must")
    run = passing.codegenie("lock")
    assert (run.status, "Cannot write" in run.words) == (3, True)
    assert stored(passing)["codegenie.lock"] == before["codegenie.lock"]


@pytest.mark.req("REQ-SAFE-03")
def test_a_full_disk_for_standard_output(passing):
    run = passing.run("sh", "-c", f"'{sys.executable}' -m pytest_codegenie specs > /dev/full")
    assert (run.status, run.stderr) == (3, "error: Cannot write the output: No space left on device.\n")


@pytest.mark.req("REQ-SAFE-03")
def test_a_kill_while_writing(passing):
    passing.pytest("--req-report=json")
    before = (passing.root / "reports/req-trace.json").read_bytes()
    passing.write(
        "conftest.py",
        """
        import os
        from pytest_codegenie.extensions import builtin_reports
        def render(trace):
            yield "{" * 100_000
            os.kill(os.getpid(), 9)
        builtin_reports.dump_trace = render
        """,
    )
    assert passing.pytest("--req-report=json").status == -9
    assert (passing.root / "reports/req-trace.json").read_bytes() == before
    assert passing.codegenie("report", "reports/req-trace.json", "--strict").status == 1


@pytest.mark.req("REQ-SAFE-03")
def test_two_writers(tmp_path):
    file = tmp_path / "report"
    both_half_done = threading.Barrier(2, timeout=60)

    def halves(letter):
        yield letter * 100_000
        both_half_done.wait()
        yield letter * 100_000

    writers = [
        threading.Thread(target=write_atomically, args=(file, halves(letter))) for letter in (b"a", b"b")
    ]
    for writer in writers:
        writer.start()
    for writer in writers:
        writer.join()
    assert file.read_bytes() in (b"a" * 200_000, b"b" * 200_000)
    assert list(tmp_path.iterdir()) == [file]


@pytest.mark.req("REQ-SAFE-04")
@pytest.mark.parametrize(
    ("sample", "place", "command"),
    [
        ("trace-1.json", "trace.json", ["report", "trace.json"]),
        ("codegenie-1.lock", "codegenie.lock", ["lock"]),
        ("mutation-1.json", ".codegenie/evidence/mutation.json", ["mutate"]),
        ("red-1.json", ".codegenie/evidence/red.json", ["red", "--base=HEAD"]),
    ],
)
def test_a_newer_format(passing, sample, place, command):
    passing.commit()
    text = (REPOSITORY / "fixtures/formats" / sample).read_text().replace('/1"', '/7"', 1)
    file = passing.write(place, text.encode())
    run = passing.codegenie(*command)
    assert (run.status, "/7, and this version reads" in run.words, file.read_text()) == (3, True, text)


@pytest.mark.req("REQ-SAFE-05")
@pytest.mark.parametrize("workers", [[], ["-n2"]], ids=["serial", "xdist"])
def test_a_fault_while_collecting(passing, workers):
    passing.tests('@pytest.mark.req("FR-1")\n@pytest.mark.parametrize("n", [1, 2])\ndef test_a(n): assert n')
    passing.write(
        "conftest.py",
        """
        from pytest_codegenie.run.checks import Checks
        Checks.checks_nothing = lambda self, item: 1 / ("[1]" in item.name) and False
        """,
    )
    run = passing.trace("--req-fail-under=0", *workers)
    assert (run.status, "2 passed" in run.words, "ZeroDivisionError" in run.words) == (1, True, True)
    assert run.verdicts["FR-1"] == "incomplete"


@pytest.mark.req("REQ-SAFE-05")
def test_a_fault_in_a_command(passing):
    with_fault(passing, "from pytest_codegenie.specs import loading\nloading.assemble = lambda *_: 1 / 0")
    run = passing.codegenie("specs", "--json")
    assert (run.status, json.loads(run.stdout)["errors"][0]["code"]) == (3, "INTERNAL_ERROR")
    assert "ZeroDivisionError" in run.stderr
