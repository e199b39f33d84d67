"""The project and its settings."""

from pytest_codegenie.config.project import Config, Project, find_project, is_project, project_at

__all__ = ["Config", "Project", "find_project", "is_project", "project_at"]
