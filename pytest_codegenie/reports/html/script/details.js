// What an open row shows of a requirement or a test.

// A line of a traceback.
const CALL = /^(.+?):(\d+)(?:: (.*))?$/;

// Return a requirement's details. A heading with nothing under it is left out.
function rowDetails(requirement) {
  const details = detailsOf(requirement);
  const tests = rankedBy(WORST_OUTCOME_FIRST, testsOf(requirement), (test) => test.outcome);
  const linkToRow = element("a", { href: addressOf({ req: requirement.key }), className: "on-screen" }, "Link to this row");
  return sectionsOf({
    Text: details.text && richText(details.text, details.passages),
    Attributes: attributeList(details),
    Why: bullets(details.reasons.map((reason) => reasonText(requirement, reason))),
    Evidence: bullets(details.evidence),
    Cases: bullets(details.cases.map((position) => describeCase(storedCases()[position]))),
    Tests: bullets(tests.map(describeTest)),
    Hierarchy: hierarchyOf(requirement),
    Code: codeList(details.code),
    History: bullets(details.history),
    Rerun: canRerun(requirement, tests) && commandToCopy(`${general.rerun} --req-select=${shellWord(requirement.key)}`),
    Source: element("div", "keys", sourceLink([requirement.file, requirement.where]), linkToRow),
  });
}

function sectionsOf(sections) {
  const body = element("div", "body");
  for (const [heading, content] of Object.entries(sections)) {
    if (content) body.append(element("h3", `heading-${heading.toLowerCase()}`, heading), content);
  }
  return body;
}

// pytest cannot run another runner's tests.
function canRerun(requirement, tests) {
  const hasOwnTest = tests.some((test) => !general.files[test.source[0]].endsWith(".xml"));
  return hasOwnTest || childrenOf(requirement).length > 0;
}

function shellWord(text) {
  if (/^[\w@%+=:,./-]+$/.test(text)) return text;
  return `'${text.replaceAll("'", `'"'"'`)}'`;
}

function reasonText(requirement, reason) {
  return requirement.verdict === "suspect" ? withChanges(reason) : withLinks(reason);
}

function describeTest(test) {
  return [
    [statusLabel(test.outcome), " ", sourceLink(test.source, test.nodeid)],
    test.runs && element("span", "muted", ` ${test.runs}`),
    failureOf(test),
  ];
}

// Return a test's message, under the calls that led to it. It is empty for a test that has none.
function failureOf(test) {
  if (!test.message) return "";
  const calls = test.traceback.map((line) => {
    const [, path, number, code] = line.match(CALL) ?? [];
    if (!path) return [element("span", "muted", line), "\n"];
    return [sourceLink([path, Number(number)]), code && `  ${code}`, "\n"];
  });
  if (calls.length === 0 && test.outcome === "failed") calls.push([sourceLink(test.source), "\n"]);
  return element("pre", "failure", calls, test.message);
}

function describeCase(plannedCase) {
  let binding = element("span", "incomplete", "◐ unbound");
  if (plannedCase.manual) binding = element("span", "muted", "manual");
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
