"""What the settings may be, and how a mistake in them is reported."""

import dataclasses
import sys

import pytest

from pytest_codegenie.config import Config, find_project
from pytest_codegenie.config.settings import Layer, ProbeSettings
from pytest_codegenie.errors import CodegenieError

from harness import REPOSITORY


def config_of(project, settings):
    project.write("codegenie.toml", settings)
    return find_project(project.root, project.root).config


@pytest.mark.req("REQ-CONFIG-02")
@pytest.mark.parametrize(
    ("written", "expected"),
    [
        ("", {}),
        ('specs = " docs "', {"specs": ("docs",)}),
        (r"specs = ['docs\prd.md', 'a']", {"specs": ("docs/prd.md", "a")}),
        (r"baseline = 'ci\base.json'", {"baseline": "ci/base.json"}),
        ("allow-skips = true", {"allow_skips": True}),
        ("[tool.codegenie]\nstrict = true", {"strict": True}),
        ("fail_under = 80", {"fail_under": 80}),
        ("fail_under = 99.5", {"fail_under": 99.5}),
        ('deferred = "FR-1"', {"deferred": {"FR-1": ""}}),
        ('deferred = { "FR-*" = "later" }', {"deferred": {"FR-*": "later"}}),
        ('repository_url = "https://example.com/a/"', {"repository_url": "https://example.com/a"}),
        ('probes.entry-points = ["api"]', {"probes": ProbeSettings({"api": ()})}),
        ('probes.entry_points.my-api = "input"', {"probes": ProbeSettings({"my-api": ("input",)})}),
        ('layers.T0 = "make lint"', {"layers": {"T0": Layer("make lint", "", 3600)}}),
        ('layers.T0 = { command = ["make"], timeout = 5 }', {"layers": {"T0": Layer(("make",), "", 5)}}),
        ('layers.T4.skip = "no risk"', {"layers": {"T4": Layer("", "no risk", 3600)}}),
    ],
)
def test_accepted(project, written, expected):
    # The repr tells 80 from 80.0, which reports would show.
    assert repr(config_of(project, written)) == repr(Config(**expected))


@pytest.mark.req("REQ-CONFIG-02")
def test_every_setting_is_documented():
    page = (REPOSITORY / "docs/options.md").read_text(encoding="utf-8")
    first_cells = "".join(line.split("|")[1] for line in page.splitlines() if line.startswith("|"))
    assert [field.name for field in dataclasses.fields(Config) if f"`{field.name}`" not in first_cells] == []


@pytest.mark.req("REQ-CONFIG-03")
@pytest.mark.parametrize(
    ("written", "says"),
    [
        ('strict = "true"', "1: strict must be true or false, without quotes, not 'true'."),
        ("# Ours\nallow-skips = 1", "2: allow-skips must be true or false, without quotes, not 1."),
        ("fail_under = true", "1: fail_under must be a number from 0 to 100, not True."),
        ('fail_under = "80"', "1: fail_under must be a number from 0 to 100, not '80'."),
        ("fail_under = nan", "1: fail_under must be a number from 0 to 100, not nan."),
        ('specs = ["a", " "]', "1: specs must be a list of non-empty strings, not ['a', ' ']."),
        ('markers = "my-req"', "1: markers must be a list of marker names"),
        ('id_pattern = "a*"', "1: id_pattern must be a regular expression that matches at least one"),
        ('repository_url = "https://me@example.com"', "1: repository_url must be the repository's web"),
        ('deferred = { FR-1.2 = "why" }', "1: deferred must be a list of IDs, or a table from quoted ID"),
        ('waivers = { FR-1 = "" }', "1: waivers must be a table from quoted ID to a reason"),
        ('reqif_fields.name = "Name"', "1: reqif_fields must be a table from id, title, text or status"),
        ("colour = true", "1: unknown key 'colour'. The keys are specs, exclude, "),
        ("strict = 1\nspecs = 1", "1: strict must be"),
        ("probes = 1", "1: probes must be a table, not 1."),
        ("[probes]\nbudget = 9\ntimeout = 0", "3: probes.timeout must be a number of seconds above 0"),
        ("[probes]\ntimout = 1", "2: unknown key 'probes.timout'. Did you mean timeout?"),
        ('probes.floor = "low"', "1: probes.floor must be one of user-visible, data, "),
        (
            '[probes.entry-points]\napi = "in"',
            "1: probes.entry-points must be a table whose shapes are among",
        ),
        ('layers.T5 = "make"', "1: layers must be a table whose keys are among T0, T1, T2, T3, T4, and 'T5'"),
        ('[layers]\nT0 = "make"\nT1 = 7', "3: layers.T1 must be a shell command, or a list"),
        ('[layers.T1]\ncommand = "make"\nskip = "slow"', "1: layers.T1 must be a command, {command = "),
        ('[layers.T1]\ncomand = "make"', "2: unknown key 'layers.T1.comand'. Did you mean command?"),
        (b"strict = true\n\0", "2: It holds binary data."),
    ],
)
def test_refused(project, written, says):
    with pytest.raises(CodegenieError) as refusal:
        config_of(project, written)
    assert refusal.value.code == "CONFIG_INVALID"
    assert str(refusal.value).startswith(f"{project.root / 'codegenie.toml'}:{says}")


@pytest.mark.req("REQ-TEXT-01")
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-32", "cp1252"])
def test_settings_as_windows_saves_them(project, encoding):
    written = '[deferred]\r\nFR-1 = "the café’s till isn’t ready"\r\n'.encode(encoding)
    assert config_of(project, written).deferred == {"FR-1": "the café’s till isn’t ready"}


@pytest.mark.req("REQ-CONFIG-04")
@pytest.mark.parametrize(
    ("pyproject", "imported"),
    [
        ('[project]\ndependencies = ["pytest-codegenie"]', []),
        ("[tool.codegenie]\nstrict = true", ["pydantic"]),
    ],
)
def test_what_finding_the_project_imports(project, pyproject, imported):
    project.write("pyproject.toml", pyproject.encode("utf-8-sig"))
    script = (
        "import pathlib, sys\n"
        "from pytest_codegenie.config import project_at\n"
        "project_at(pathlib.Path.cwd())\n"
        "print(*sorted(sys.modules.keys() & {'chardet', 'pydantic'}))"
    )
    run = project.run(sys.executable, "-c", script)
    assert (run.status, run.stdout.split()) == (0, imported)
