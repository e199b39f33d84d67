"""A harness that fails, hangs, writes files or is interrupted."""

import os
import signal

import pytest

from harness import is_running, wait_until
from reach_bench import print_record, probe


@pytest.mark.req("REQ-REACH-06", "REQ-REACH-07")
@pytest.mark.parametrize(
    ("code", "says"),
    [
        pytest.param("sys.exit('no credit')", "exit status 1: no credit", marks=probe("dependency-failure")),
        pytest.param("time.sleep(600)", "did not answer within 3 s", marks=probe("dependency-slowness")),
        ("Path('AGENTS.md').write_text('')", "it changed AGENTS.md"),
        (
            print_record(type="result", is_error=True, result="API Error: 401"),
            "reported an error: API Error: 401",
        ),
    ],
)
def test_a_failing_harness(bench, code, says):
    bench.harness(f"print(Path('AGENTS.md').read_text())\nif Path('sub').exists(): {code}", timeout=3)
    before = bench.everything()
    scenarios = bench.scenarios("--scenarios=root,cwd")
    assert bench.last.status == 3
    assert scenarios["cwd=."]["files"] == {}
    assert says in scenarios["cwd=."]["error"]
    assert (scenarios["cwd=sub"]["files"]["sub/AGENTS.md"], bench.everything()) == ("loaded", before)


@pytest.mark.req("REQ-REACH-07")
@probe("interrupted-sequence")
@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGKILL], ids=["ctrl-c", "kill"])
def test_interruption(bench, how):
    bench.harness("note(os.getpid()); time.sleep(600)")
    before = bench.everything()
    process = bench.tools.start(*bench.arguments, "--scenarios=shadow")
    wait_until(lambda: bench.calls)
    process.send_signal(how)
    assert process.communicate() == ("", "")
    wait_until(lambda: not (os.listdir(bench.work.root) or is_running(bench.calls[0][0])))
    assert bench.everything() == before


@pytest.mark.req("REQ-REACH-06")
def test_guidance_that_a_harness_writes_reaches_no_later_scenario(bench):
    bench.harness(
        "note([p.name for p in Path().rglob('CLAUDE*')]); Path('sub/CLAUDE.md').write_text('Memory')"
    )
    run = bench.run("--scenarios=root,read")
    assert bench.calls == [[[]], [[]]]
    assert "No file was loaded in any scenario" in run.words
