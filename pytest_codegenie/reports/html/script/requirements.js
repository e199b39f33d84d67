// The Requirements view: a row for each that passes the search and the filters.

const requirementList = new PagedList(byId("requirement-list"), requirementRow);

// Draw the page of rows that has the open one, or else the first.
function showRequirements(state) {
  let found = filteredRequirements(state);
  if (state.order !== "spec") found = rankedBy(general.worstFirst, found, (requirement) => requirement.verdict);
  let description = plural(requirements.length, "requirement");
  if (found.length < requirements.length) description = `${thousands(found.length)} of ${description} match`;
  requirementList.headsSpecs = state.order === "spec";
  requirementList.showPageOf(state.req && requirementsByKey().get(state.req), found, description);
}

function filteredRequirements(state) {
  const verdicts = state.verdict.split(",").flatMap((name) => (name === "gaps" ? GAP_VERDICTS : name));
  let found = requirements;
  if (state.spec) found = found.filter((requirement) => specOf(requirement) === state.spec);
  if (state.verdict) found = found.filter((requirement) => verdicts.includes(requirement.verdict));
  if (state.attribute) found = found.filter((requirement) => hasFacet(requirement, state.attribute));
  if (state.q) {
    const matches = matcherFor(state.q);
    found = found.filter((requirement) => matches(searchText(requirement)));
  }
  return found;
}

// Return the text that a search looks through. It is built on first use.
function searchText(requirement) {
  if (requirement.searchText === undefined) {
    const { text, attributes, cases, tests } = detailsOf(requirement);
    const parts = [requirement.key, requirement.title, text, ...attributes.map(([, value]) => value)];
    parts.push(...cases.map((position) => storedCases()[position].key));
    parts.push(...tests.map((position) => testAt(position).nodeid));
    requirement.searchText = parts.join("\n");
  }
  return requirement.searchText;
}

// Return a requirement's row, after a heading if it is the first of its spec.
function requirementRow(requirement, previous) {
  const row = element("details", "row", rowSummary(requirement));
  makeOpenable(row, "req", requirement.key, () => rowDetails(requirement));
  if (!requirementList.headsSpecs || previous?.file === requirement.file) return row;
  return [element("h2", "group", specOf(requirement)), row];
}

// Return the part of a row that shows while it is closed.
function rowSummary(requirement) {
  const title = element("span", "title", withCode(requirement.title));
  if (requirement.why) title.append(element("span", "why", reasonText(requirement, requirement.why)));
  // A long key breaks after its qualifier, and not inside its ID.
  const key = element("span", "key", requirement.key.split(/(?<=:)/).map((part) => element("span", "part", part)));
  return element("summary", {}, statusLabel(requirement.verdict), key, title, element("span", "tally", requirement.tally));
}
