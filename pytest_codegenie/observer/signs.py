"""The things that a test may do which limit what mutation can say about it."""

from __future__ import annotations

from enum import StrEnum

#: The audit event by which the kit gives a sign, which is its one argument.
SIGN_EVENT = "pytest_codegenie.sign"


class Sign(StrEnum):
    """One such thing."""

    EXPECTS_EXCEPTION = "expects-exception"
    CHILD_PROCESS = "child-process"
    NETWORK = "network"
    #: Its lines were not measured.
    UNWATCHED = "unwatched"
    SOURCE_INTERDICT = "source-interdict"
    MEMORY_LIMIT = "memory-limit"
    #: Its own body defines a class.
    OWN_CLASS = "own-class"
