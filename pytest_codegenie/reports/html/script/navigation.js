// Switching between the views, following the address, and printing. This file starts the page.

// The template has drawn the probes and the scope already.
const VIEWS = new Map([
  ["requirements", { draw: showRequirements, list: requirementList }],
  ["grid", { draw: showGrid, list: gridList }],
  ["tests", { draw: showTests, list: testList }],
  ["untraced", { draw: showUntraced, list: untracedList }],
  ["findings", { draw: showFindings, list: findingList }],
  ["probes", {}],
  ["scope", {}],
]);
const drawnViews = new Set();

function drawOnce(view) {
  if (!drawnViews.has(view)) VIEWS.get(view).draw?.();
  drawnViews.add(view);
}

// Return the view that the address names, or else the matrix.
function currentView() {
  const named = location.hash.slice(1);
  // A trace without a map does not say that no function is untraced.
  if (named === "untraced" && !data.untraced) return "requirements";
  return VIEWS.has(named) ? named : "requirements";
}

function switchTo(view) {
  for (const name of VIEWS.keys()) byId(`view-${name}`).hidden = name !== view;
  for (const tab of document.querySelectorAll("nav a")) {
    tab.ariaCurrent = tab.hash === `#${view}` ? "page" : null;
  }
  drawOnce(view);
}

// Show what the address names: a view, or a row as `#req=KEY`.
function followAddress() {
  switchTo(currentView());
  const key = new URLSearchParams(location.hash.slice(1)).get("req");
  if (requirementByKey.has(key)) reveal(requirementByKey.get(key));
}

function focusSearch(event) {
  event.preventDefault();
  if (currentView() !== "requirements") location.hash = "requirements";
  switchTo("requirements");
  byId("search").focus();
}

function focusSearchOnSlash(event) {
  const isTyping = event.target.matches("input[type=search], select");
  if (event.key === "/" && !isTyping) focusSearch(event);
}

function showOnlySpec(path) {
  byId("spec").value = path;
  byId("grid-spec").value = path;
  if (currentView() !== "grid") location.hash = "requirements";
  showRequirements();
  showGrid();
}

// Draw every row, since paper has no "Show more". The matrix is printed with the findings, probes and scope.
function prepareForPrint() {
  for (const details of document.querySelectorAll("header details")) details.open = true;
  const printed = [currentView()];
  if (currentView() === "requirements") printed.push("findings", "probes", "scope");
  for (const view of printed) {
    drawOnce(view);
    byId(`view-${view}`).hidden = false;
    VIEWS.get(view).list?.showAll();
  }
}

fillAttributeFilter(byId("attribute"));
for (const id of ["search", "spec", "attribute", "verdicts"]) byId(id).oninput = () => showRequirements();
for (const id of ["test-search", "unlinked"]) byId(id).oninput = showTests;
byId("untraced-search").oninput = showUntraced;
byId("grid-spec").oninput = showGrid;
byId("skip").onclick = focusSearch;
for (const button of document.querySelectorAll("[data-spec]")) {
  button.onclick = () => showOnlySpec(button.dataset.spec);
}
addEventListener("keydown", focusSearchOnSlash);
addEventListener("hashchange", followAddress);
addEventListener("beforeprint", prepareForPrint);
addEventListener("afterprint", () => switchTo(currentView()));
followAddress();
