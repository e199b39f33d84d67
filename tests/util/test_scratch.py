import signal

import pytest

from harness import is_running, wait_until


@pytest.mark.req("REQ-SCRATCH-01")
@pytest.mark.parametrize("how", [signal.SIGKILL, signal.SIGINT], ids=["kill", "ctrl-c"])
@pytest.mark.parametrize("command", [["mutate"], ["red", "--base=HEAD"]], ids=["mutate", "red"])
def test_being_killed_leaves_nothing(project, tmp_path, command, how):
    project.spec("R-1")
    project.write("calc.py", "def one():\n    return 0\n")
    (project.root / "itself").symlink_to(project.root)
    project.commit()
    project.write("calc.py", "def one():\n    return 1\n")
    project.write("pytest.ini", "[pytest]\ntestpaths = tests\nmarkers = req\n")
    project.tests(f"""
        import os, pathlib, time
        import calc
        @pytest.mark.req("R-1")
        def test_it():
            pathlib.Path("itself/left-by-the-test").touch()
            if calc.one() != 1:
                pathlib.Path({str(tmp_path / "draft")!r}).write_text(str(os.getpid()))
                os.rename({str(tmp_path / "draft")!r}, {str(tmp_path / "pid")!r})
                time.sleep(600)
    """)
    before, scratch = project.snapshot(), tmp_path / "scratch"
    scratch.mkdir()
    process = project.start(*command, TMPDIR=str(scratch), PYTEST_DISABLE_PLUGIN_AUTOLOAD="1")
    wait_until((tmp_path / "pid").exists)
    process.send_signal(how)
    assert "Traceback" not in process.communicate()[1]
    wait_until(lambda: not any(scratch.iterdir()) and not is_running((tmp_path / "pid").read_text()))
    assert project.snapshot() == before
