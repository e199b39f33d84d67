"""A task's evidence in one place, for its reviewer."""

from __future__ import annotations

import shlex
from collections.abc import Iterator
from typing import Any

from pytest_codegenie.config.settings import LAYERS
from pytest_codegenie.reports.markdown import table, text
from pytest_codegenie.specs.model import GENERATED_MARK
from pytest_codegenie.tasks.task import GATES
from pytest_codegenie.tasks.workflow import Standing

SCHEMA = "codegenie.bundle/1"
_GATE_FIELDS = ("gate", "run", "commands", "counts")


def bundle_of(standing: Standing) -> dict[str, Any]:
    """Stale evidence is left out."""
    task = standing.task
    valid = {
        gate: task.evidence[gate] for gate in GATES if gate in task.evidence and gate not in standing.stale
    }
    gates = [details for gate, details in valid.items() if "run" in details]
    ran = {command["name"] for details in gates for command in details["commands"]}
    omitted = {
        each["layer"]: each["reason"] for details in gates for each in details.get("omitted_layers", ())
    }
    unjudged: list[dict[str, Any]] = [
        {"key": r.key, "title": r.title, "verdict": None, "tests": []} for r in standing.now.requirements
    ]
    is_ready = standing.state == "READY_FOR_TEST"
    risks = [] if is_ready else [f"The task is {standing.state}, and not delivered."]
    risks += [standing.why_stale] if standing.stale else []
    risks += [risk for details in gates for risk in details["risks"]]
    if len({details["environment"]["fingerprint"] for details in gates}) > 1:
        risks.append("The Python environment changed between gates.")
    return {
        "schema": SCHEMA,
        "task_id": task.id,
        "run_ids": [details["run"] for details in gates],
        "state": standing.state,
        "owner": task.owner,
        "base_commit": task.base,
        "select": task.select,
        "environment": gates[-1]["environment"] if gates else None,
        "tree_fingerprint": standing.now.ties([])["tree"],
        "changed_files": list(standing.now.changed),
        "gates": [{key: details[key] for key in _GATE_FIELDS} for details in gates],
        "new_tests": (valid.get("NARROW_GREEN") or valid.get("RED_VERIFIED") or {}).get("tests", []),
        "requirements": valid.get("NARROW_GREEN", {}).get("requirements", unjudged),
        "reviews": [
            {key: review[key] for key in ("stage", "verdict", "by", "note")}
            | {"current": review["tie"] == standing.now.ties([])["tree"]}
            for review in task.details("review")
        ],
        "disproved_hypotheses": [details["text"] for details in task.details("hypothesis")],
        "omitted_layers": [
            {"layer": name, "reason": omitted.get(name, "its gate was not reached")}
            for name in LAYERS
            if name not in ran
        ],
        "remaining_risks": risks,
    }


def in_words(counts: dict[str, int]) -> str:
    return ", ".join(f"{name.replace('_', ' ')}: {count}" for name, count in counts.items())


def as_markdown(bundle: dict[str, Any]) -> Iterator[str]:
    environment = bundle["environment"] or {}
    yield f"{GENERATED_MARK}. Do not edit. -->\n# Task {text(bundle['task_id'])}: {bundle['state']}\n\n"
    yield f"- Owner: {text(bundle['owner'])}\n- Base commit: {bundle['base_commit']}\n"
    yield f"- Python environment: {', '.join(environment.values()) or 'none yet'}\n"
    gate_rows = [
        (
            gate["gate"],
            gate["run"],
            counts,
            command["name"],
            shlex.join(command["command"]),
            command["exit_status"],
        )
        for gate in bundle["gates"]
        for counts in [in_words(gate["counts"])]
        for command in gate["commands"] or [{"name": "", "command": [], "exit_status": ""}]
    ]
    sections: dict[str, tuple[list[str], list[Any]]] = {
        "Remaining risks": (["Risk"], [[risk] for risk in bundle["remaining_risks"]]),
        "Requirements": (
            ["Requirement", "Title", "Verdict", "Tests"],
            [
                (r["key"], r["title"], r["verdict"] or "not judged", "\n".join(r["tests"]))
                for r in bundle["requirements"]
            ],
        ),
        "New tests": (
            ["Test", "Result", "Without the change"],
            [(t["nodeid"], t["result"], t["reason"]) for t in bundle["new_tests"]],
        ),
        "Changed files": (["File"], [[name] for name in bundle["changed_files"]]),
        "Gates": (["Gate", "Run", "Counts", "Step", "Command", "Exit status"], gate_rows),
        "Reviews": (
            ["Stage", "Verdict", "By", "Of", "Note"],
            [
                (
                    r["stage"],
                    r["verdict"],
                    r["by"],
                    "this tree" if r["current"] else "an earlier tree",
                    r["note"],
                )
                for r in bundle["reviews"]
            ],
        ),
        "Omitted layers": (
            ["Layer", "Covers", "Reason"],
            [(o["layer"], LAYERS[o["layer"]], o["reason"]) for o in bundle["omitted_layers"]],
        ),
        "Disproved hypotheses": (["Hypothesis"], [[each] for each in bundle["disproved_hypotheses"]]),
    }
    for heading, (headers, rows) in sections.items():
        yield f"\n## {heading}\n"
        yield from (
            table(headers, ([text(str(cell)) for cell in row] for row in rows)) if rows else ["\nNone.\n"]
        )
