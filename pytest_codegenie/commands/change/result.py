"""What was found in a change."""

from __future__ import annotations

from dataclasses import dataclass, field


@dataclass
class ChangeResult:
    """The findings are sentences, sorted by who must act on them."""

    #: The commit that the working tree was compared with.
    base: str
    #: The keys of the requirements whose tests were run, and of those that must be verified and checked.
    judged: list[str] = field(default_factory=list)
    touched: list[str] = field(default_factory=list)
    #: What whoever made the change can mend.
    problems: list[str] = field(default_factory=list)
    #: Where the change asks less of the project, or lacks evidence that pytest cannot give. A person decides.
    concessions: list[str] = field(default_factory=list)
    #: What a person should know, though nothing fell short.
    notes: list[str] = field(default_factory=list)
