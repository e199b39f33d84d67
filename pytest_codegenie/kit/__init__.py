"""Fixtures, assertions and strategies for users' tests. Import them from `pytest_codegenie`."""

import pytest

pytest.register_assert_rewrite("pytest_codegenie.kit.conformance")
