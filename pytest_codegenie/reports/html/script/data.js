// The data of page_data.py. Each part is parsed on first use, so that a large page opens quickly.
"use strict";

// Return a function that computes its value once, on its first call.
function once(compute) {
  let value;
  return () => (value ??= compute());
}

function readPart(name) {
  return JSON.parse(document.getElementById(`data-${name}`).textContent);
}

const general = readPart("general");

// For verdicts, outcomes and severities.
const SYMBOLS = {
  ...general.symbols,
  passed: "✓",
  "not-run": "○",
  xfailed: "⊘",
  xpassed: "!",
  "partly-skipped": "◐",
  error: "✕",
  warning: "!",
};
const WORST_OUTCOME_FIRST = ["failed", "not-run", "xfailed", "xpassed", "flaky", "partly-skipped", "skipped", "passed"];
const GAP_VERDICTS = general.worstFirst.slice(0, general.worstFirst.indexOf("verified"));

// What closed rows show, in the order of the specs.
const requirements = readPart("rows").map(([key, verdict, title, file, where, tally, why], position) => {
  return { position, key, verdict, title, file, where, tally, why };
});
const requirementsByKey = once(() => new Map(requirements.map((requirement) => [requirement.key, requirement])));

const NO_DETAILS = {
  text: "",
  passages: [],
  reasons: [],
  evidence: [],
  level: "must",
  methods: ["test"],
  attributes: [],
  inText: [],
  history: [],
  parents: [],
  cases: [],
  tests: [],
};
const storedDetails = once(() => readPart("details"));
const storedTests = once(() => readPart("tests"));
const storedCases = once(() => readPart("cases"));
const storedCode = once(() => readPart("code"));

// Return what an open row shows. Its cases and tests are positions, for `storedCases` and `testAt`.
function detailsOf(requirement) {
  return { ...NO_DETAILS, ...storedDetails()[requirement.position] };
}

function testAt(position) {
  const [name, file, where, outcome, message = "", runs = "", traceback = []] = storedTests()[position];
  const nodeid = name.startsWith("::") ? general.files[file] + name : name;
  return { position, nodeid, source: [file, where], outcome: outcome || "passed", message, runs, traceback };
}

function testsOf(requirement) {
  return detailsOf(requirement).tests.map(testAt);
}

function specOf(requirement) {
  return general.files[requirement.file];
}

// Return the items in the order that `ranking` has for what `pick` gives. Equal ones keep their order.
function rankedBy(ranking, items, pick) {
  const groups = new Map(ranking.map((name) => [name, []]));
  for (const item of items) groups.get(pick(item)).push(item);
  return [].concat(...groups.values());
}
