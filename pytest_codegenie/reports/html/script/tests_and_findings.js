// The Tests view and the Findings view.

const testList = new PagedList(byId("test-list"), testRow);
const findingList = new PagedList(byId("finding-list"), findingRow);

// Show the tests that pass the search and the filter.
function showTests() {
  const words = wordsIn(byId("test-search"));
  const onlyUnlinked = byId("unlinked").checked;
  const found = tests.filter((test) => {
    if (onlyUnlinked && test.keys.length > 0) return false;
    const text = `${test.nodeid} ${test.outcome} ${test.keys}`.toLowerCase();
    return words.every((word) => text.includes(word));
  });
  const unlinked = found.filter((test) => test.keys.length === 0);
  testList.show(found, `${plural(found.length, "test")}, ${thousands(unlinked.length)} unlinked`);
}

function testRow(test) {
  const name = element("div", {}, sourceLink(test.source, test.nodeid));
  if (test.message) name.append(element("span", "why", test.message.split("\n")[0]));
  const keys = element("div", "keys", test.keys.map(keyLink));
  if (test.keys.length === 0) keys.append(element("span", "muted", "links no requirement"));
  return element("div", "line", statusLabel(test.outcome), name, keys);
}

function showFindings() {
  findingList.show(data.findings, plural(data.findings.length, "finding"));
}

function findingRow([severity, code, message, source]) {
  const text = element("div", {}, element("span", "key", code), " ", withCode(message));
  return element("div", "line", statusLabel(severity), text, element("div", {}, sourceLink(source)));
}
