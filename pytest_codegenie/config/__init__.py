"""The project and its settings.

`project.py` finds the project, `settings.py` declares every setting, and `validation.py` checks a file's
settings against that declaration.
"""

from pytest_codegenie.config.project import Project, find_project, is_project, project_at
from pytest_codegenie.config.settings import Config

__all__ = ["Config", "Project", "find_project", "is_project", "project_at"]
