"""Reading a log while its process still writes it."""

from pytest_codegenie.workspace.run_log import RunLog


def test_half_a_line_waits_for_its_end(tmp_path):
    file = tmp_path / "log"
    log = RunLog.read(file)
    assert (log.collected, log.running) == (None, None)
    begun = '{"collected": ["a"]}\n{"started": "a", "at": 1}\n{"test": "a", "outc'
    file.write_text(begun)
    log.catch_up()
    assert (log.collected, log.running, log.observations) == (["a"], "a", {})
    file.write_text(begun + 'ome": "passed"}\n')
    log.catch_up()
    assert (log.running, log.observations["a"].outcome) == (None, "passed")
