// The Grid view: the requirements of one spec against their test functions.

const MOST_GRID_ROWS = 40;
const GRID_COLUMNS = { screen: 18, paper: 8 };
const TABLES_PER_PAGE = 5;
const GRID_LEGEND = WORST_OUTCOME_FIRST.map((outcome) => `${SYMBOLS[outcome]}\u00a0${outcome}`).join(", ");

const gridList = new PagedList(byId("grid-list"), gridTable, TABLES_PER_PAGE);

// The first of the select's specs, which come worst first, that has a test.
const firstSpecWithTests = once(() => {
  const tested = new Set(requirements.filter((requirement) => detailsOf(requirement).tests.length > 0).map(specOf));
  const specs = [...byId("spec").options].map((option) => option.value).slice(1);
  return specs.find((spec) => tested.has(spec)) ?? specs[0] ?? "";
});

function showGrid(state, medium = "screen") {
  const spec = state.spec || firstSpecWithTests();
  byId("spec").value = spec;
  const found = filteredRequirements({ ...state, spec, attribute: "" });
  const description = `${plural(found.length, "requirement")} of ${spec}. ${GRID_LEGEND}. An empty cell is no link.`;
  gridList.show(splitIntoTables(found, GRID_COLUMNS[medium]), description);
}

// Return a test's node ID without its parameters.
function functionOf(test) {
  const isPython = test.nodeid.includes(".py::");
  return isPython ? test.nodeid.replace(/(::[^[]*)\[.*\]$/s, "$1") : test.nodeid;
}

// Return tables, each with some requirements and just their functions. One for a whole spec would be mostly empty.
// A requirement with too many functions gets several tables, and the first has those that did not pass.
function splitIntoTables(found, mostColumns) {
  const tables = [];
  for (const requirement of found) {
    const tests = rankedBy(WORST_OUTCOME_FIRST, testsOf(requirement), (test) => test.outcome);
    const functions = [...new Set(tests.map(functionOf))];
    const last = tables.at(-1);
    const wider = [...new Set([...(last?.functions ?? []), ...functions])];
    if (last && last.rows.length < MOST_GRID_ROWS && wider.length <= mostColumns) {
      last.rows.push(requirement);
      last.functions = wider;
      continue;
    }
    for (let start = 0; start === 0 || start < functions.length; start += mostColumns) {
      tables.push({ rows: [requirement], functions: functions.slice(start, start + mostColumns) });
    }
  }
  return tables;
}

function gridTable({ rows, functions }) {
  const headings = ["Requirement", "Verdict"].map((text) => element("th", { scope: "col" }, text));
  const names = functions.map((name) => element("th", { scope: "col", title: name }, element("code", {}, breakable(shortestName(name, functions)))));
  const head = element("thead", {}, element("tr", {}, headings, names));
  const body = element("tbody", {}, rows.map((requirement) => gridRow(requirement, functions)));
  const properties = { className: "grid", tabIndex: 0, role: "group", ariaLabel: `Grid from ${rows[0].key}` };
  return element("div", properties, element("table", {}, head, body));
}

// Return a function's name, with as much of its class and file as tells it from the others.
function shortestName(name, others) {
  const ending = (whole, length) => whole.split("::").slice(-length).join("::");
  let length = 1;
  const isShared = () => others.some((other) => other !== name && ending(other, length) === ending(name, length));
  while (ending(name, length) !== name && isShared()) length++;
  return ending(name, length);
}

// Let a long name wrap between its words. It is never cut, since its end may be all that differs.
function breakable(name) {
  return name.split(/(?<=_|::|\/)/).map((word) => [word, element("wbr", {})]);
}

function gridRow(requirement, functions) {
  const outcomes = new Map(functions.map((name) => [name, new Set()]));
  for (const test of testsOf(requirement)) outcomes.get(functionOf(test))?.add(test.outcome);
  const key = element("th", { scope: "row", title: requirement.title }, keyLink(requirement.key));
  const verdict = element("td", "verdict", statusLabel(requirement.verdict));
  return element("tr", {}, key, verdict, functions.map((name) => gridCell(name, outcomes.get(name))));
}

// Return a cell with the worst of a function's outcomes. It is empty where there are none.
function gridCell(name, outcomes) {
  const worst = WORST_OUTCOME_FIRST.find((outcome) => outcomes.has(outcome));
  if (!worst) return element("td", {});
  const forScreenReaders = element("span", "unseen", worst);
  return element("td", { className: `status ${worst}`, title: `${name}: ${worst}` }, SYMBOLS[worst], forScreenReaders);
}
