import base64
import subprocess
import sys

import pytest

pytestmark = pytest.mark.req("REQ-MODEL-04")
CONTENT = b"PK\xff\x00\r\n1 verified"


@pytest.fixture(params=["CONTENT", "iter([CONTENT[:6], CONTENT[6:].decode()])"], ids=["whole", "pieces"])
def project(project, request):
    """A project with an installed package whose report is not text. `python -m` finds it in the folder."""
    project.spec("FR-1")
    project.tests('@pytest.mark.req("FR-1")\ndef test_it(): assert len("a") == 1')
    project.write("zipped-1.dist-info/METADATA", "Name: zipped\nVersion: 1\n")
    project.write("zipped-1.dist-info/entry_points.txt", "[codegenie]\nzipped = zipped\n")
    project.write(
        "zipped.py",
        f"""
        from pytest_codegenie.hookspecs import ReportFormat, hookimpl
        CONTENT = {CONTENT!r}
        @hookimpl
        def codegenie_report_formats():
            return [ReportFormat("zip", "matrix.zip", lambda trace: {request.param})]
        """,
    )
    return project


def test_bytes_are_written_as_they_are(project):
    assert project.save_trace("trace.json", "--req-report=zip").status == 0
    assert (project.root / "reports/matrix.zip").read_bytes() == CONTENT
    data = project.codegenie("report", "trace.json", "--format=zip", "--json").envelope["data"]
    assert base64.b64decode(data["content_base64"]) == CONTENT
    command = [sys.executable, "-m", "pytest_codegenie", "report", "trace.json", "--format=zip"]
    assert subprocess.check_output(command, cwd=project.root) == CONTENT
