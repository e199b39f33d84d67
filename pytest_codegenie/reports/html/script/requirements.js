// The Requirements view: a row for each, which opens to its details, and the search and filters.

const WIDEST_KEY = 30;
const REM_PER_CHARACTER = 0.52;

const requirementList = new PagedList(byId("requirement-list"), requirementRow);
const verdictBoxes = [...byId("verdicts").querySelectorAll("input")];

// Show the requirements that pass the search and the filters, from this position on.
function showRequirements(start = 0) {
  const words = wordsIn(byId("search"));
  const spec = byId("spec").value;
  const attribute = byId("attribute").value;
  const verdicts = verdictBoxes.filter((box) => box.checked).map((box) => box.value);
  const found = data.requirements.filter((requirement) => {
    if (spec && requirement.spec !== spec) return false;
    if (attribute && !hasFacet(requirement, attribute)) return false;
    if (verdicts.length > 0 && !verdicts.includes(requirement.verdict)) return false;
    return words.every((word) => searchText(requirement).includes(word));
  });
  let description = plural(data.requirements.length, "requirement");
  if (found.length < data.requirements.length) description = `${thousands(found.length)} of ${description} match`;
  requirementList.show(found, description, start);
}

// Return the text that a search looks through. It is built on first use.
function searchText(requirement) {
  if (requirement.searchText === undefined) {
    const caseKeys = requirement.cases.map((plannedCase) => plannedCase.key);
    const nodeids = requirement.tests.map((test) => test.nodeid);
    const parts = [requirement.key, requirement.title, requirement.text, ...caseKeys, ...nodeids];
    parts.push(...requirement.attributes.map(([, value]) => value));
    requirement.searchText = parts.join("\n").toLowerCase();
  }
  return requirement.searchText;
}

// Open a requirement's row and scroll to it. If it is not drawn, clear the filters and turn to its page.
function reveal(requirement) {
  if (!findRow(requirement)) {
    byId("search").value = "";
    byId("spec").value = "";
    byId("attribute").value = "";
    for (const box of verdictBoxes) box.checked = false;
    const position = data.requirements.indexOf(requirement);
    showRequirements(position - (position % PAGE_SIZE));
  }
  const row = findRow(requirement);
  row.open = true;
  addDetailsOnce(row, requirement);
  row.scrollIntoView();
  row.firstChild.focus({ preventScroll: true });
}

function findRow(requirement) {
  return [...document.querySelectorAll(".row")].find((row) => row.dataset.key === requirement.key);
}

// Return a requirement's row, after a heading if it is the first of its spec.
function requirementRow(requirement, previous) {
  const row = element("details", "row", rowSummary(requirement));
  row.dataset.key = requirement.key;
  const keyWidth = Math.min(longestKeyBySpec.get(requirement.spec), WIDEST_KEY);
  row.style.setProperty("--key-width", `${keyWidth * REM_PER_CHARACTER}rem`);
  row.ontoggle = () => addDetailsOnce(row, requirement);
  if (previous?.spec === requirement.spec) return row;
  return [element("h2", "group", requirement.spec), row];
}

// Return the part of a row that shows while it is closed.
function rowSummary(requirement) {
  const hasOwnTitle = requirement.title !== requirement.key;
  const title = element("span", "title", withCode(hasOwnTitle ? requirement.title : requirement.text.split("\n")[0]));
  const needsNoReason = ["verified", "untested"].includes(requirement.verdict);
  if (!needsNoReason && requirement.reasons[0]) {
    title.append(element("span", "why", reasonText(requirement, requirement.reasons[0])));
  }
  const tally = element("span", "tally");
  if (requirement.means) tally.append(requirement.means);
  else if (requirement.tests.length > 0) tally.append(plural(requirement.tests.length, "test"));
  if (requirement.strength) {
    const age = requirement.outdated ? ", out of date" : "";
    tally.append(element("span", "strength", `strength ${requirement.strength}${age}`));
  }
  const key = element("span", "key", requirement.key);
  return element("summary", {}, statusLabel(requirement.verdict), key, title, tally);
}

function reasonText(requirement, reason) {
  return requirement.verdict === "suspect" ? withChanges(reason) : reason;
}

function addDetailsOnce(row, requirement) {
  if (row.open && row.children.length === 1) row.append(rowDetails(requirement));
}

// Return the part of a row that shows while it is open. A heading with nothing under it is left out.
function rowDetails(requirement) {
  const rank = (test) => WORST_FIRST.indexOf(test.outcome);
  const testsWorstFirst = [...requirement.tests].sort((a, b) => rank(a) - rank(b));
  const canRerun = requirement.tests.length > 0 || requirement.children.length > 0;
  const linkToRow = element("a", { href: addressOfRow(requirement.key) }, "Link to this row");
  const sections = {
    Text: requirement.text && element("div", "words", withCode(requirement.text)),
    Why: bullets(requirement.reasons.map((reason) => reasonText(requirement, reason))),
    Evidence: bullets(requirement.evidence),
    History: bullets(requirement.history),
    Attributes: attributeList(requirement),
    Cases: bullets(requirement.cases.map(describeCase)),
    Tests: bullets(testsWorstFirst.map(describeTest)),
    Code: codeList(requirement),
    Parents: keyLinks(requirement.parents),
    Children: keyLinks(requirement.children),
    Rerun: canRerun && commandToCopy(requirement.rerun),
    Source: element("div", {}, sourceLink(requirement.source), " · ", linkToRow),
  };
  const details = element("div", "body");
  for (const [heading, content] of Object.entries(sections)) {
    if (content) details.append(element("h3", {}, heading), content);
  }
  return details;
}

function bullets(items) {
  if (items.length === 0) return null;
  return element("ul", {}, items.map((item) => element("li", {}, item)));
}

function keyLinks(keys) {
  if (keys.length === 0) return null;
  return element("div", "keys", keys.map(keyLink));
}

function describeTest(test) {
  return [
    statusLabel(test.outcome),
    " ",
    sourceLink(test.source, test.nodeid),
    test.runs && element("span", "muted", ` ${test.runs}`),
    test.message && element("pre", {}, test.message),
  ];
}

function describeCase(plannedCase) {
  let binding = element("span", "incomplete", "◐ unbound");
  if (plannedCase.tests.length > 0) binding = element("span", "muted", plural(plannedCase.tests.length, "test"));
  return [
    [element("span", "key", plannedCase.key), " ", withCode(plannedCase.title), " "],
    [binding, " ", sourceLink(plannedCase.source)],
    plannedCase.steps.length > 0 && element("pre", {}, plannedCase.steps.join("\n")),
    plannedCase.fixture && element("div", "muted", "Fixture: ", withCode(plannedCase.fixture)),
  ];
}

// Return a command with a Copy button. Where the browser refuses the clipboard, the button still selects it.
function commandToCopy(command) {
  const text = element("pre", {}, command);
  const button = element("button", { type: "button" }, "Copy");
  button.onclick = () => {
    getSelection().selectAllChildren(text);
    navigator.clipboard
      ?.writeText(command)
      .then(() => (button.textContent = "Copied"))
      .catch(() => {});
  };
  return element("div", "command", text, button);
}
