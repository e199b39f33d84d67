"""The sample device, with each piece of its evidence changed or taken away."""

import shutil

import pytest

from harness import REPOSITORY

pytestmark = pytest.mark.req("REQ-DEVICE-01")

SHEET = "specs/requirements.csv"
TESTS = "tests/test_pump.py"


@pytest.fixture
def device(project):
    (project.root / "pytest.ini").unlink()
    shutil.copytree(REPOSITORY / "fixtures/infusion-pump", project.root, dirs_exist_ok=True)
    return project


def judge(device):
    device.save_trace("controller.json", "--req-label=controller")
    return device.merge("controller.json", *(path.name for path in device.root.glob("*.xml")))


def test_it_passes_its_rules_under_any_owner(device):
    device.edit(SHEET, "Firmware", "Embedded")
    run = judge(device)
    assert (run.status, set(run.verdicts.values()), run.findings) == (0, {"verified"}, [])
    assert len(run.verdicts) == 8


@pytest.mark.parametrize(
    ("file", "old", "new"),
    [
        (SHEET, "10 mg", "2 mg"),
        (SHEET, "Readable at 1 m", "Readable at 2 m"),
        (SHEET, '"T, I"', "T"),
        (SHEET, "REQ-6,The screen should dim at night.,From 22:00 to 06:00,Should,Test,screen,Apps\n", ""),
        (SHEET, "The screen should dim", "Deferred: The screen should dim"),
        ("specs/hazards.csv", "REQ-2, REQ-4", "REQ-2"),
        ("pump.py", "MOST_MG = 10", "MOST_MG = 11"),
        (TESTS, '@pytest.mark.req("REQ-2")', ""),
        (TESTS, "assert pump.alarm_sounds", "assert pump.alarm_sounds or True"),
        ("screen.xml", 'time="0.004"/>', "><failure/></testcase>"),
        ("screen.xml", 'time="0.002"/>', "><skipped/></testcase>"),
        ("screen.xml", "[REQ-3]", ""),
        ("screen.xml", "</testsuites>", ""),
        ("hardware/lid-label.txt", "all", "some"),
        ("hardware/buzzer.txt", "65", "55"),
    ],
)
def test_a_change_fails_them(device, file, old, new):
    device.edit(file, old, new)
    assert judge(device).status in (1, 3)


@pytest.mark.parametrize(
    "glob", [TESTS, "screen.xml", "*/REQ-4.*", "*/REQ-5.*", "*/buzzer.txt", "*/hazards.csv"]
)
def test_a_loss_fails_them(device, glob):
    (file,) = device.root.glob(glob)
    file.unlink()
    assert judge(device).status == 1
