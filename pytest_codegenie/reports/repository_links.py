"""Where a project's file is in its repository, and on that repository's website."""

from __future__ import annotations

from urllib.parse import quote

from pytest_codegenie.trace.model import Run


def path_in_repository(run: Run, path: str) -> str:
    """Return a path of the project as seen from the top of the repository."""
    return run.folder + path


def browse_template(run: Run) -> str | None:
    """Return the web address of a line at the run's commit, with `{path}` and `{line}` left to fill in.

    It is None where the run has no commit, or its repository has no website.
    """
    if not run.commit or not run.repository or not run.repository.startswith(("https://", "http://")):
        return None
    host = run.repository.split("/")[2]
    anchor = "lines-" if "bitbucket" in host else "L"
    folder = f"{run.repository}/{_file_view(host)}/{quote(run.commit)}/{quote(run.folder)}"
    return folder + "{path}#" + anchor + "{line}"


def _file_view(host: str) -> str:
    """Return what a hosting service puts between a repository and a commit to show a file."""
    if "gitlab" in host:
        return "-/blob"
    if "bitbucket" in host:
        return "src"
    if host == "codeberg.org":
        return "src/commit"
    return "blob"
