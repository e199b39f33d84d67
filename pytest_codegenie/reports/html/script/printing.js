// Paper has no "Show more" and nothing to click, so a print has every row that passes the filters, open.

let foldsOpenedForPrint = [];

// The requirements are printed with the findings, the probes and the scope.
function prepareForPrint() {
  const state = readState();
  foldsOpenedForPrint = [...document.querySelectorAll("header details:not([open])")];
  for (const fold of foldsOpenedForPrint) fold.open = true;
  byId("printed-filter").textContent = describeFilter(state);
  VIEWS[state.view].draw(state, "paper");
  const printed = [state.view];
  if (state.view === "requirements") {
    for (const view of ["findings", "probes", "scope"].filter((name) => VIEW_NAMES.includes(name))) {
      VIEWS[view].draw({ q: "" });
      printed.push(view);
    }
  }
  for (const view of printed) {
    byId(`view-${view}`).hidden = false;
    VIEWS[view].list?.showAll();
    byId(`view-${view}`).querySelectorAll("[data-req], [data-test]").forEach(openRow);
  }
}

function describeFilter(state) {
  const filters = [
    state.q && `search “${state.q}”`,
    state.spec && `spec ${state.spec}`,
    state.verdict && `verdict ${state.verdict.replaceAll(",", ", ")}`,
    state.attribute,
    state.unlinked && "only unlinked tests",
  ].filter(Boolean);
  if (filters.length === 0) return `View: ${state.view}, with no filter.`;
  return `View: ${state.view}, filtered by ${filters.join("; ")}.`;
}

addEventListener("beforeprint", prepareForPrint);
addEventListener("afterprint", () => {
  for (const fold of foldsOpenedForPrint) fold.open = false;
  draw();
});
