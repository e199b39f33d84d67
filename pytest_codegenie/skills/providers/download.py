"""Read files from a provider, and check that they are the ones that were asked for."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from pytest_codegenie._util.words import first_few
from pytest_codegenie.skills.providers.interface import FetchFailedError, SkillProvider, SourceFile


def download_checked(
    provider: SkillProvider, commit: str, files: Sequence[SourceFile]
) -> Iterator[tuple[SourceFile, bytes]]:
    """Yield each file with its content. Raise if one is missing, or does not match its digest."""
    if not files:
        return
    awaited = {file.path: file for file in files}
    for received, content in provider.read_files(commit, files):
        file = awaited.pop(received.path, None)
        if file is None:
            continue
        if file.digest and not file.matches(content):
            message = f"{file.path} in {provider.repo} is not the file that the catalog lists."
            raise FetchFailedError(message, "Run `codegenie skills cache refresh`.")
        yield file, content
    if awaited:
        raise FetchFailedError(f"{provider.repo} did not give {first_few(awaited)}.")
