"""The `junit_property` setting: name each test's requirements in pytest's own JUnit XML."""

from __future__ import annotations

from collections import defaultdict

import pytest

from pytest_codegenie._util.words import natural_key
from pytest_codegenie.specs.model import Catalog
from pytest_codegenie.trace.linking import Links


def add_junit_property(links_by_item: dict[pytest.Item, Links], catalog: Catalog) -> None:
    """Give each linked item one property, joined by commas.

    The tools that read it break on a repeated name.
    """
    listing_case: dict[str, list[str]] = defaultdict(list)
    for requirement in catalog.requirements:
        for case in requirement.cases:
            listing_case[case].append(requirement.key)
    for item, links in links_by_item.items():
        keys = set(links.requirements)
        for case in links.cases:
            keys.update(listing_case[case])
        if keys:
            item.user_properties.append(("requirements", ",".join(sorted(keys, key=natural_key))))
