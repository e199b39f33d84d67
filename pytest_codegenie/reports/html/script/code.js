// The functions that a requirement's tests run, and the Untraced view.

const FUNCTIONS_UNFOLDED = 8;

const untracedList = new PagedList(byId("untraced-list"), untracedRow);

// Return the function of this number in page_data.py. A negative number is an entry that is out of date.
function functionAt(number) {
  const [name, file, line] = storedCode().functions[number < 0 ? ~number : number];
  return { name, source: [file, line], outdated: number < 0 };
}

// Return a requirement's code, with all but the most specific functions folded. It is null without a map.
function codeList(code) {
  if (!code) return null;
  if (code.length === 0) return element("div", "muted", "The map has no function that its tests run.");
  const caption = `Its tests run ${plural(code.length, "function")}, the most specific first.`;
  const list = element("div", "functions", element("div", "muted", caption));
  list.append(bullets(code.slice(0, FUNCTIONS_UNFOLDED).map(describeFunction)));
  const rest = code.slice(FUNCTIONS_UNFOLDED);
  if (rest.length > 0) {
    let summary = `${thousands(rest.length)} more`;
    const outdated = rest.filter((number) => number < 0).length;
    if (outdated > 0) summary += `, ${thousands(outdated)} out of date`;
    const folded = element("details", {}, element("summary", "muted", summary));
    folded.addEventListener("toggle", () => folded.append(bullets(rest.map(describeFunction))), { once: true });
    list.append(folded);
  }
  return list;
}

function describeFunction(number) {
  const { name, source, outdated } = functionAt(number);
  return [element("span", "key", name), " ", sourceLink(source), outdated && element("span", "incomplete", " ◐ out of date")];
}

// Show the untraced functions that pass the search.
function showUntraced(state) {
  const matches = matcherFor(state.q);
  const found = storedCode().untraced.map(functionAt).filter(({ name, source }) => matches(`${general.files[source[0]]} ${name}`));
  untracedList.show(found, `${plural(found.length, "function")} that no requirement's tests run`);
}

function untracedRow({ name, source }) {
  return element("div", "line function", element("span", "key", name), element("div", {}, sourceLink(source)));
}
