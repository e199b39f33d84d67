"""Markdown specs, and views of a catalog, that the tests of the readers and rules share."""

LOANS_SPEC = """
# Test spec: loans

## Document Control

| Field | Value |
|---|---|
| Status | Partial |
| Test file | `tests/test_loans.py` |

## Requirement Traceability

| REQ ID | Description summary | TEST IDs |
|---|---|---|
| `REQ-LOAN-01` | Lend a book | `TEST-LOAN-01`, `TEST-LOAN-02` |
| `REQ-LOAN-02` | Reserve a book | Deferred — needs the catalogue |
| `REQ-LOAN-03` | Lend to a branch | *Deferred* |

## Test Cases

### `TEST-LOAN-01` — Due date
```gherkin
Given  a book on the shelf
       and a member
When   the member borrows it
Then   it is due in 21 days
```

**Fixture:** `library`

### TEST-LOAN-02 — Limit

**Given** a member with five books
**When** they borrow
another
**Then** it is refused
Fixture: none

## Explicit Non-Coverage

- Loans between branches
- REQ-LOAN-09: self-service kiosks
"""

FIVE_CASES = "".join(f"\n### TEST-A-0{number} — Case {number}\n" for number in range(1, 6))


def texts(catalog):
    return {requirement.id: requirement.text for requirement in catalog.requirements}


def meaning(catalog):
    """Return everything in the catalog that does not depend on where or how it is written."""
    return (
        [(r.key, r.title, r.text, r.status, r.status_reason, r.cases) for r in catalog.requirements],
        [(c.key, c.title, c.steps, c.fixture) for c in catalog.cases],
        [(s.title, s.control, s.non_coverage) for s in catalog.specs],
        [finding.code for finding in catalog.findings],
    )
