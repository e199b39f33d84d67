// The Grid view: the requirements of one spec against their test functions.

const MOST_GRID_ROWS = 40;
const MOST_GRID_COLUMNS = 22;
const TABLES_PER_PAGE = 5;
const GRID_LEGEND = "✓ passed, ✕ failed, » skipped, ○ did not run, ≈ flaky.";

const gridList = new PagedList(byId("grid-list"), gridTable, TABLES_PER_PAGE);

function showGrid() {
  const spec = byId("grid-spec").value;
  const requirements = data.requirements.filter((requirement) => requirement.spec === spec);
  gridList.show(splitIntoTables(requirements), `${plural(requirements.length, "requirement")}. ${GRID_LEGEND}`);
}

// Return a test's node ID without its parameters.
function functionOf(test) {
  return test.nodeid.replace(/\[.*\]$/s, "");
}

// Return the requirements in groups, each of which gets a table with just its own tests.
// One table for a whole spec would be mostly empty.
function splitIntoTables(requirements) {
  const groups = [];
  let columns = new Set();
  for (const requirement of requirements) {
    const functions = requirement.tests.map(functionOf);
    const wider = new Set([...columns, ...functions]);
    const group = groups.at(-1);
    if (group && group.length < MOST_GRID_ROWS && wider.size <= MOST_GRID_COLUMNS) {
      group.push(requirement);
      columns = wider;
    } else {
      groups.push([requirement]);
      columns = new Set(functions);
    }
  }
  return groups;
}

function gridTable(requirements) {
  const linkedTests = requirements.flatMap((requirement) => requirement.tests);
  const functions = [...new Set(linkedTests.map(functionOf))];
  const headings = ["Requirement", "Verdict"].map((text) => element("th", { scope: "col" }, text));
  const head = element("thead", {}, element("tr", {}, headings, functions.map(functionHeading)));
  const body = element("tbody", {}, requirements.map((requirement) => gridRow(requirement, functions)));
  const properties = { className: "grid", tabIndex: 0, role: "group", ariaLabel: `Grid from ${requirements[0].key}` };
  return element("div", properties, element("table", {}, head, body));
}

function functionHeading(name) {
  const withoutFile = name.slice(name.indexOf("::") + 2);
  return element("th", { scope: "col", title: name }, element("code", {}, withoutFile));
}

function gridRow(requirement, functions) {
  const outcomes = new Map(functions.map((name) => [name, new Set()]));
  for (const test of requirement.tests) outcomes.get(functionOf(test)).add(test.outcome);
  const key = element("th", { scope: "row", title: requirement.title }, keyLink(requirement.key));
  const verdict = element("td", "verdict", statusLabel(requirement.verdict));
  return element("tr", {}, key, verdict, functions.map((name) => gridCell(name, outcomes.get(name))));
}

// Return a cell with the worst of a function's outcomes. It is empty where there are none.
function gridCell(name, outcomes) {
  const worst = WORST_FIRST.find((outcome) => outcomes.has(outcome));
  if (!worst) return element("td", {});
  const forScreenReaders = element("span", "unseen", worst);
  return element("td", { className: `status ${worst}`, title: `${name}: ${worst}` }, SYMBOLS[worst], forScreenReaders);
}
