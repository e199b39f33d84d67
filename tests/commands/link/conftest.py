import pytest


@pytest.fixture
def till(project):
    project.write(
        "specs/till.md",
        """
        - **REQ-1** A refund shall never exceed the price.
        - **REQ-2** A receipt shall show the tax.
        - **REQ-3** A coupon shall expire after a year.
        - **REQ-4** The drawer shall lock at night.
        - **REQ-5** (withdrawn) A cheque shall be accepted.
        """,
    )
    return project


@pytest.fixture
def unlinked(project):
    """Run `codegenie link`, and return its tests by their last names."""

    def run(*args, **options):
        done = project.codegenie("link", "--json", *args, **options)
        assert done.status == 0, done.words
        return {test["nodeid"].rpartition("::")[2]: test for test in done.envelope["data"]["tests"]}

    return run
