// Draw what the address says, and turn each use of a control into a new address. This file starts the page.

// The template has drawn the probes and the scope already.
const VIEWS = {
  requirements: { draw: showRequirements, list: requirementList, searches: "requirements" },
  grid: { draw: showGrid, list: gridList, searches: "the grid" },
  tests: { draw: showTests, list: testList, searches: "tests" },
  untraced: { draw: showUntraced, list: untracedList, searches: "untraced code" },
  findings: { draw: showFindings, list: findingList, searches: "findings" },
  probes: { draw: showSearched, searches: "probes" },
  scope: { draw: showSearched, searches: "the scope" },
};
const SELECTS = ["spec", "attribute", "order"];
// With less of the list than this in view, a click would seem to do nothing.
const LEAST_PIXELS_IN_VIEW = 250;

const verdictBoxes = [...byId("verdicts").querySelectorAll("input")];

function showSearched(state) {
  const matches = matcherFor(state.q);
  for (const part of document.querySelectorAll(".searched")) part.hidden = !matches(part.textContent);
}

// Make the whole page agree with the address. Return the row that it opens, if any.
function draw() {
  dropFiltersThatHideTheRow();
  const state = readState();
  setControls(state);
  for (const name of Object.keys(VIEWS)) byId(`view-${name}`).hidden = name !== state.view;
  VIEWS[state.view].draw(state);
  byId("unknown").hidden = !state.req || requirementsByKey().has(state.req);
  byId("unknown").textContent = `This report has no requirement ${state.req}.`;
  const field = state.view === "tests" ? "test" : "req";
  const row = [...byId(`view-${state.view}`).querySelectorAll(`[data-${field}]`)].find((each) => each.dataset[field] === state[field]);
  if (row) openRow(row);
  return row;
}

function dropFiltersThatHideTheRow() {
  const state = readState();
  const named = state.req && requirementsByKey().get(state.req);
  if (named && !filteredRequirements(state).includes(named)) replaceState({ q: "", spec: "", verdict: "", attribute: "" });
}

function setControls(state) {
  byId("search").value = state.q;
  byId("search").ariaLabel = `Search ${VIEWS[state.view].searches}`;
  byId("search").placeholder = `Search ${VIEWS[state.view].searches}  ( / )`;
  for (const name of SELECTS) byId(name).value = state[name];
  byId("unlinked").checked = state.unlinked;
  for (const box of verdictBoxes) box.checked = state.verdict.split(",").includes(box.value);
  for (const control of document.querySelectorAll("[data-views]")) {
    control.hidden = !control.dataset.views.split(" ").includes(state.view);
  }
  for (const [position, tab] of document.querySelectorAll("nav a").entries()) {
    const view = VIEW_NAMES[position + 1];
    tab.setAttribute("aria-current", view === state.view ? "page" : "false");
    // The list and the grid show the same requirements.
    const kept = ["requirements", "grid"].includes(view) ? { spec: state.spec, verdict: state.verdict } : {};
    tab.href = addressOf({ view, ...kept });
  }
}

// Draw, and scroll to the open row or else to the list.
function followAddress() {
  const row = draw();
  if (!row) return bringListIntoView();
  row.scrollIntoView();
  row.firstChild.focus({ preventScroll: true });
}

function bringListIntoView() {
  const top = document.querySelector("nav").getBoundingClientRect().top;
  if (top < 0 || top > innerHeight - LEAST_PIXELS_IN_VIEW) document.querySelector("nav").scrollIntoView();
}

function applyFilter(changes) {
  pushState({ ...changes, req: "", test: "" });
  followAddress();
}

function filterByVerdicts() {
  const verdict = verdictBoxes.filter((box) => box.checked).map((box) => box.value).join(",");
  if (["requirements", "grid"].includes(readState().view)) applyFilter({ verdict });
  else applyFilter({ verdict, view: "requirements", q: "", unlinked: false });
}

// The first key of a search is a step that Back undoes, and the others only change that step.
function search() {
  const record = readState().q ? replaceState : pushState;
  record({ q: byId("search").value, req: "", test: "" });
  draw();
}

function focusSearch(event) {
  event.preventDefault();
  byId("search").focus();
}

function start() {
  for (const part of document.querySelectorAll("header .linked")) part.replaceChildren(...withLinks(part.textContent));
  for (const fold of document.querySelectorAll(".folds-when-narrow")) fold.open = matchMedia("(min-width: 44rem)").matches;
  for (const name of SELECTS) byId(name).onchange = () => applyFilter({ [name]: byId(name).value });
  byId("unlinked").onchange = () => applyFilter({ unlinked: byId("unlinked").checked });
  byId("verdicts").onchange = filterByVerdicts;
  byId("search").oninput = search;
  byId("skip").onclick = focusSearch;
  addEventListener("keydown", (event) => {
    if (event.key === "/" && !event.target.matches("input[type=search]")) focusSearch(event);
  });
  addEventListener("hashchange", followAddress);
  // A link to the present address changes nothing, and must still show its result.
  addEventListener("click", (event) => {
    if (event.target.closest("a")?.href === location.href) followAddress();
  });
  // The browser would go back to a position in rows that are no longer drawn.
  history.scrollRestoration = "manual";
  if (readState().req || readState().test) followAddress();
  else draw();
}

start();
