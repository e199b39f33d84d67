// The data of page_data.py, with tests and cases in place of their positions.
"use strict";

const data = JSON.parse(document.getElementById("data").textContent);

// For verdicts, outcomes and severities.
const SYMBOLS = {
  ...data.symbols,
  passed: "✓",
  "not-run": "○",
  xfailed: "»",
  xpassed: "!",
  "partly-skipped": "◐",
  error: "✕",
  warning: "!",
};
const WORST_FIRST = ["failed", "not-run", "xfailed", "xpassed", "flaky", "partly-skipped", "skipped", "passed"];

// `keys` are the requirements that a test links.
const tests = data.tests.map(([nodeid, outcome, message, source, runs]) => {
  return { nodeid, outcome, message, source, runs, keys: [] };
});
const requirementByKey = new Map();
const longestKeyBySpec = new Map();

for (const requirement of data.requirements) {
  requirement.spec = requirement.source[0];
  requirement.children = [];
  requirement.cases = requirement.cases.map((position) => data.cases[position]);
  requirement.tests = requirement.tests.map((position) => tests[position]);
  for (const test of requirement.tests) test.keys.push(requirement.key);
  requirementByKey.set(requirement.key, requirement);
  const longest = longestKeyBySpec.get(requirement.spec) ?? 0;
  longestKeyBySpec.set(requirement.spec, Math.max(longest, requirement.key.length));
}
for (const requirement of data.requirements) {
  for (const parent of requirement.parents) requirementByKey.get(parent)?.children.push(requirement.key);
}
