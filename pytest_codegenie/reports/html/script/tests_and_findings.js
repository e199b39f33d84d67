// The Tests view and the Findings view.

const testList = new PagedList(byId("test-list"), testRow);
const findingList = new PagedList(byId("finding-list"), findingRow);

// Every test, the worst first, with the `keys` of the requirements that it links.
const allTests = once(() => {
  const probes = new Set(general.probes);
  const tests = storedTests().map((_, position) => ({ ...testAt(position), keys: [] }));
  for (const test of tests) test.isProbe = probes.has(test.nodeid);
  for (const requirement of requirements) {
    for (const position of detailsOf(requirement).tests) tests[position].keys.push(requirement.key);
  }
  return rankedBy(WORST_OUTCOME_FIRST, tests, (test) => test.outcome);
});
const allFindings = once(() => readPart("findings"));

function showTests(state) {
  const matches = matcherFor(state.q);
  const found = allTests().filter((test) => {
    if (state.unlinked && test.keys.length > 0) return false;
    return matches(`${test.nodeid} ${test.outcome} ${test.keys} ${test.runs} ${test.isProbe ? "probe" : ""}`);
  });
  const unlinked = found.filter((test) => test.keys.length === 0);
  const open = found.find((test) => test.nodeid === state.test);
  testList.showPageOf(open, found, `${plural(found.length, "test")}, ${thousands(unlinked.length)} unlinked`);
}

// Return a test's row. One that has a message opens to it.
function testRow(test) {
  const name = element("div", {}, sourceLink(test.source, test.nodeid), test.runs && element("span", "muted", ` ${test.runs}`));
  const keys = element("div", "keys", test.keys.map(keyLink));
  if (test.keys.length === 0) keys.append(element("span", "muted", test.isProbe ? "a probe" : "links no requirement"));
  if (!test.message) return element("div", "line", statusLabel(test.outcome), name, keys);
  name.append(element("span", "why", test.message.split("\n")[0]));
  const row = element("details", "test", element("summary", "line", statusLabel(test.outcome), name, keys));
  return makeOpenable(row, "test", test.nodeid, () => failureOf(test));
}

function showFindings(state) {
  const matches = matcherFor(state.q);
  const found = allFindings().filter(([severity, code, message, [file]]) => {
    return matches(`${severity} ${code} ${message} ${general.files[file]}`);
  });
  findingList.show(found, plural(found.length, "finding"));
}

function findingRow([severity, code, message, source]) {
  const text = element("div", {}, element("span", "key", code), " ", withCodeAndLinks(message));
  return element("div", "line", statusLabel(severity), text, element("div", {}, sourceLink(source)));
}
