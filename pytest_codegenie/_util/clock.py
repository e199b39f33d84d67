"""The time, as stored records give it."""

from __future__ import annotations

import os
from datetime import UTC, datetime


def timestamp() -> str:
    """Return the present time in ISO 8601, or that of `SOURCE_DATE_EPOCH` where a build fixes one."""
    moment = datetime.now(UTC)
    epoch = os.environ.get("SOURCE_DATE_EPOCH", "")
    if epoch.isdecimal() and len(epoch) <= 11:
        moment = datetime.fromtimestamp(int(epoch), UTC)
    return moment.strftime("%Y-%m-%dT%H:%M:%SZ")
