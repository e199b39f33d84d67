"use strict";
// Users' text reaches the page only as text nodes, never as markup.
const data = JSON.parse(document.getElementById("data").textContent);
const PAGE = 200;
const GRID_ROWS = 40;
const GRID_COLUMNS = 22;
const SYMBOLS = {
  ...data.symbols, passed: "✓", "not-run": "○", xfailed: "»", xpassed: "!", "partly-skipped": "◐", error: "✕", warning: "!",
};
const WORST_FIRST = ["failed", "not-run", "xfailed", "xpassed", "flaky", "partly-skipped", "skipped", "passed"];

const byId = (id) => document.getElementById(id);
const plural = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
const tests = data.tests.map(([nodeid, outcome, message, source, runs]) => ({ nodeid, outcome, message, source, runs, keys: [] }));
const byKey = new Map(data.requirements.map((requirement) => [requirement.key, requirement]));
const longestKey = new Map();
for (const requirement of data.requirements) {
  longestKey.set(requirement.source[0], Math.max(longestKey.get(requirement.source[0]) ?? 0, requirement.key.length));
  requirement.tests = requirement.tests.map((position) => tests[position]);
  for (const test of requirement.tests) test.keys.push(requirement.key);
  for (const parent of requirement.parents) {
    if (byKey.has(parent)) (byKey.get(parent).children ??= []).push(requirement.key);
  }
}

function element(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), typeof properties === "string" ? { className: properties } : properties);
  for (const child of children.flat(Infinity)) if (child || child === 0) node.append(child);
  return node;
}

function status(name) {
  return element("span", `status ${name}`, element("i", { ariaHidden: "true" }, SYMBOLS[name]), name);
}

function withCode(text) {
  const parts = text.split("`");
  return parts.length % 2 ? parts.map((part, i) => (i % 2 ? element("code", {}, part) : part)) : text;
}

function withChanges(text) {
  return text.split(/(\[-.*?-\]|\{\+.*?\+\})/).map((part, i) => (i % 2 ? element(part[0] === "[" ? "del" : "ins", {}, part.slice(2, -2)) : part));
}

function place([path, line], label = `${path}:${line}`) {
  if (!data.browse || path.startsWith("../")) return element("code", {}, label);
  const href = data.browse.replace("{line}", line).replace("{path}", () => path.split("/").map(encodeURIComponent).join("/"));
  return element("a", { href, rel: "noreferrer" }, element("code", {}, label));
}

function keyLink(key) {
  return byKey.has(key) ? element("a", { href: `#req=${encodeURIComponent(key)}`, className: "key" }, key) : element("span", "key", `${key} `);
}

// Only a page of rows is in the document, which keeps 20,000 requirements quick.
function pagedList(container, rowOf, page = PAGE) {
  const showing = element("p", { className: "showing", role: "status" });
  const rows = element("div", {});
  const more = element("button", { className: "more", type: "button" }, "Show more");
  let items = [];
  let start = 0;
  let end = 0;
  let describe;
  function extend(count) {
    const next = items.slice(end, end + count).map((item, i) => rowOf(item, end + i > start ? items[end + i - 1] : undefined));
    end += next.length;
    rows.append(element("div", {}, next));
    more.hidden = end - start >= items.length;
    more.textContent = start && end === items.length ? "Show from the start" : "Show more";
    showing.textContent = describe(items.length) + (more.hidden || page < PAGE ? "" : `, showing ${start + 1} to ${end}`);
  }
  function show(listed, description, from = 0) {
    [items, describe, start, end] = [listed, description, from, from];
    rows.replaceChildren();
    extend(page);
  }
  more.onclick = () => {
    if (end === items.length) show(items, describe);
    else extend(page);
    rows.lastChild.querySelector("summary, a")?.focus();
  };
  container.append(showing, rows, more);
  return { show, showAll: () => { if (start) show(items, describe); if (end < items.length) extend(items.length); } };
}

// Requirements

function testItem(test) {
  return element("li", {}, status(test.outcome), " ", place(test.source, test.nodeid),
    test.runs && element("span", "muted", ` ${test.runs}`), test.message && element("pre", {}, test.message));
}

function caseItem(planned) {
  return element("li", {}, element("span", "key", planned.key), " ", withCode(planned.title), " ",
    element("span", planned.tests.length ? "muted" : "incomplete", planned.tests.length ? plural(planned.tests.length, "test") : "◐ unbound"),
    " ", place(planned.source), planned.steps.length > 0 && element("pre", {}, planned.steps.join("\n")),
    planned.fixture && element("div", "muted", "Fixture: ", withCode(planned.fixture)));
}

function rerun(command) {
  const text = element("pre", {}, command);
  const copy = element("button", { type: "button" }, "Copy");
  copy.onclick = () => {
    getSelection().selectAllChildren(text);
    navigator.clipboard?.writeText(command).then(() => (copy.textContent = "Copied"), () => {});
  };
  return element("div", "command", text, copy);
}

function body(requirement) {
  const list = (items) => items.length > 0 && element("ul", {}, items);
  const links = (keys = []) => keys.length > 0 && element("div", "keys", keys.map(keyLink));
  const worstFirst = [...requirement.tests].sort((a, b) => WORST_FIRST.indexOf(a.outcome) - WORST_FIRST.indexOf(b.outcome));
  const reason = (text) => element("li", {}, requirement.verdict === "suspect" ? withChanges(text) : text);
  const parts = {
    Text: requirement.text && element("div", "words", withCode(requirement.text)),
    Why: list(requirement.reasons.map(reason)),
    Proof: list(requirement.proof.map((line) => element("li", {}, line))),
    Cases: list(requirement.cases.map((position) => caseItem(data.cases[position]))),
    Tests: list(worstFirst.map(testItem)),
    Parents: links(requirement.parents),
    Children: links(requirement.children),
    Rerun: (requirement.tests.length > 0 || requirement.children) && rerun(requirement.rerun),
    Source: element("div", {}, place(requirement.source), " · ", element("a", { href: `#req=${encodeURIComponent(requirement.key)}` }, "Link to this row")),
  };
  return element("div", "body", Object.entries(parts).map(([name, part]) => part && [element("h3", {}, name), part]));
}

function requirementRow(requirement, previous) {
  const explains = !["verified", "untested"].includes(requirement.verdict) && requirement.reasons[0];
  const row = element("details", "row", element("summary", {}, status(requirement.verdict), element("span", "key", requirement.key),
    element("span", "title", withCode(requirement.title === requirement.key ? requirement.text.split("\n")[0] : requirement.title),
      explains && element("span", "why", requirement.verdict === "suspect" ? withChanges(explains) : explains)),
    element("span", "tally", requirement.tests.length > 0 && plural(requirement.tests.length, "test"),
      requirement.strength && element("span", "strength", `strength ${requirement.strength}${requirement.outdated ? ", out of date" : ""}`))));
  row.dataset.key = requirement.key;
  row.style.setProperty("--key-width", `${Math.min(longestKey.get(requirement.source[0]), 30) * 0.52}rem`);
  row.ontoggle = () => row.open && row.children.length === 1 && row.append(body(requirement));
  return [previous?.source[0] !== requirement.source[0] && element("h2", "group", requirement.source[0]), row];
}

const requirementList = pagedList(byId("requirement-list"), requirementRow);
const verdictBoxes = [...byId("verdicts").querySelectorAll("input")];
const wordsIn = (input) => input.value.toLowerCase().split(/\s+/).filter(Boolean);

function searchable(requirement) {
  const cases = requirement.cases.map((position) => data.cases[position].key);
  return (requirement.searchable ??= [requirement.key, requirement.title, requirement.text, ...cases,
    ...requirement.tests.map((test) => test.nodeid)].join("\n").toLowerCase());
}

function showRequirements(from = 0) {
  const words = wordsIn(byId("search"));
  const spec = byId("spec").value;
  const verdicts = verdictBoxes.filter((box) => box.checked).map((box) => box.value);
  const found = data.requirements.filter((requirement) => (!spec || requirement.source[0] === spec)
    && (!verdicts.length || verdicts.includes(requirement.verdict)) && words.every((word) => searchable(requirement).includes(word)));
  const total = data.requirements.length;
  requirementList.show(found, (count) => (count < total ? `${count.toLocaleString("en")} of ` : "") + plural(total, "requirement") + (count < total ? " match" : ""), from);
}

function reveal(requirement) {
  const rowOf = () => [...document.querySelectorAll(".row")].find((row) => row.dataset.key === requirement.key);
  if (!rowOf()) {
    byId("search").value = byId("spec").value = "";
    for (const box of verdictBoxes) box.checked = false;
    const position = data.requirements.indexOf(requirement);
    showRequirements(position - (position % PAGE));
  }
  const row = rowOf();
  row.open = true;
  row.ontoggle();
  row.scrollIntoView();
  row.firstChild.focus({ preventScroll: true });
}

// Grid

const functionOf = (test) => test.nodeid.replace(/\[.*\]$/s, "");

function gridTable(requirements) {
  const columns = [...new Set(requirements.flatMap((requirement) => requirement.tests.map(functionOf)))];
  const heading = (name) => element("th", { scope: "col", title: name }, element("code", {}, name.slice(name.indexOf("::") + 2)));
  const row = (requirement) => {
    const outcomes = new Map();
    for (const test of requirement.tests) outcomes.set(functionOf(test), [...(outcomes.get(functionOf(test)) ?? []), test.outcome]);
    const cell = (name) => {
      const worst = WORST_FIRST.find((outcome) => outcomes.get(name)?.includes(outcome));
      return worst ? element("td", { className: `status ${worst}`, title: `${name}: ${worst}` }, SYMBOLS[worst], element("span", "unseen", worst)) : element("td", {});
    };
    return element("tr", {}, element("th", { scope: "row", title: requirement.title }, keyLink(requirement.key)),
      element("td", "verdict", status(requirement.verdict)), columns.map(cell));
  };
  const head = element("tr", {}, element("th", { scope: "col" }, "Requirement"), element("th", { scope: "col" }, "Verdict"), columns.map(heading));
  return element("div", { className: "grid", tabIndex: 0, role: "group", ariaLabel: `Grid from ${requirements[0].key}` },
    element("table", {}, element("thead", {}, head), element("tbody", {}, requirements.map(row))));
}

const gridList = pagedList(byId("grid-list"), gridTable, 5);

// One table for a whole spec would be mostly empty, so rows are grouped with just their own tests.
function showGrid() {
  const requirements = data.requirements.filter((requirement) => requirement.source[0] === byId("grid-spec").value);
  const groups = [];
  let columns = new Set();
  for (const requirement of requirements) {
    const own = requirement.tests.map(functionOf);
    if (!groups.length || groups.at(-1).length >= GRID_ROWS || new Set([...columns, ...own]).size > GRID_COLUMNS) {
      groups.push([]);
      columns = new Set();
    }
    groups.at(-1).push(requirement);
    for (const name of own) columns.add(name);
  }
  gridList.show(groups, () => `${plural(requirements.length, "requirement")}. ✓ passed, ✕ failed, » skipped, ○ did not run, ≈ flaky.`);
}

// Tests and findings

const testList = pagedList(byId("test-list"), (test) => element("div", "line", status(test.outcome),
  element("div", {}, place(test.source, test.nodeid), test.message && element("span", "why", test.message.split("\n")[0])),
  element("div", "keys", test.keys.length ? test.keys.map(keyLink) : element("span", "muted", "links no requirement"))));

function showTests() {
  const words = wordsIn(byId("test-search"));
  const found = tests.filter((test) => !(byId("unlinked").checked && test.keys.length)
    && words.every((word) => `${test.nodeid} ${test.outcome} ${test.keys}`.toLowerCase().includes(word)));
  testList.show(found, (count) => `${plural(count, "test")}, ${found.filter((test) => !test.keys.length).length.toLocaleString("en")} unlinked`);
}

const findingList = pagedList(byId("finding-list"), ([severity, code, message, source]) => element("div", "line", status(severity),
  element("div", {}, element("span", "key", code), " ", withCode(message)), element("div", {}, place(source))));

const VIEWS = new Map([
  ["requirements", showRequirements],
  ["grid", showGrid],
  ["tests", showTests],
  ["findings", () => findingList.show(data.findings, (count) => plural(count, "finding"))],
  ["probes", () => {}],
  ["scope", () => {}],
]);
const drawn = new Set();

function draw(view) {
  if (!drawn.has(view)) VIEWS.get(view)();
  drawn.add(view);
}

function currentView() {
  return VIEWS.has(location.hash.slice(1)) ? location.hash.slice(1) : "requirements";
}

function switchTo(view) {
  for (const name of VIEWS.keys()) byId(`view-${name}`).hidden = name !== view;
  for (const tab of document.querySelectorAll("nav a")) tab.ariaCurrent = tab.hash === `#${view}` ? "page" : null;
  draw(view);
}

function followAddress() {
  switchTo(currentView());
  const requirement = byKey.get(new URLSearchParams(location.hash.slice(1)).get("req"));
  if (requirement) reveal(requirement);
}

function focusSearch(event) {
  event.preventDefault();
  if (currentView() !== "requirements") location.hash = "requirements";
  switchTo("requirements");
  byId("search").focus();
}

for (const id of ["search", "spec", "verdicts"]) byId(id).oninput = () => showRequirements();
for (const id of ["test-search", "unlinked"]) byId(id).oninput = showTests;
byId("grid-spec").oninput = showGrid;
byId("skip").onclick = focusSearch;
for (const button of document.querySelectorAll("[data-spec]")) {
  button.onclick = () => {
    byId("spec").value = byId("grid-spec").value = button.dataset.spec;
    if (currentView() !== "grid") location.hash = "requirements";
    showRequirements();
    showGrid();
  };
}
addEventListener("keydown", (event) => event.key === "/" && !event.target.matches("input[type=search], select") && focusSearch(event));
addEventListener("hashchange", followAddress);
// Paper has no "Show more".
addEventListener("beforeprint", () => {
  for (const details of document.querySelectorAll("header details")) details.open = true;
  const view = currentView();
  const printed = view === "requirements" ? [view, "findings", "probes", "scope"] : [view];
  for (const name of printed) {
    draw(name);
    byId(`view-${name}`).hidden = false;
    ({ requirements: requirementList, grid: gridList, tests: testList, findings: findingList })[name]?.showAll();
  }
});
addEventListener("afterprint", () => switchTo(currentView()));
followAddress();
