"""Fixtures, assertions and strategies for users' tests. Import them from `pytest_codegenie`."""

import pytest

# Its tests use plain `assert`, and are imported rather than collected from their own file.
pytest.register_assert_rewrite("pytest_codegenie.kit.conformance")
