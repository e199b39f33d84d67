// The functions that a requirement's tests run, and the Untraced view.

const FUNCTIONS_UNFOLDED = 8;

const untracedList = new PagedList(byId("untraced-list"), untracedRow);

// Return the function of this number in page_data.py. A negative number is an entry that is out of date.
function functionAt(number) {
  const [file, name, line] = data.functions[number < 0 ? ~number : number];
  return { name, source: [data.files[file], line], outdated: number < 0 };
}

// Return a requirement's code, with all but the most specific functions folded. It is null without a map.
function codeList(requirement) {
  if (!requirement.code) return null;
  if (requirement.code.length === 0) return element("div", "muted", "The map has no function that its tests run.");
  const caption = `Its tests run ${plural(requirement.code.length, "function")}, the most specific first.`;
  const list = element("div", "functions", element("div", "muted", caption));
  list.append(bullets(requirement.code.slice(0, FUNCTIONS_UNFOLDED).map(describeFunction)));
  const rest = requirement.code.slice(FUNCTIONS_UNFOLDED);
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
function showUntraced() {
  const words = wordsIn(byId("untraced-search"));
  const found = data.untraced.map(functionAt).filter(({ name, source }) => {
    const text = `${source[0]} ${name}`.toLowerCase();
    return words.every((word) => text.includes(word));
  });
  untracedList.show(found, `${plural(found.length, "function")} that no requirement's tests run`);
}

function untracedRow({ name, source }) {
  return element("div", "line function", element("span", "key", name), element("div", {}, sourceLink(source)));
}
