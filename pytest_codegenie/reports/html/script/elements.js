// Small parts that every view uses. Users' text reaches the page only as text nodes, never as markup.

const PAGE_SIZE = 200;
// A word diff marks removed words as [-old-] and added ones as {+new+}.
const CHANGED_WORDS = /(\[-.*?-\]|\{\+.*?\+\})/;

function byId(id) {
  return document.getElementById(id);
}

function thousands(count) {
  return count.toLocaleString("en");
}

function plural(count, noun) {
  return `${thousands(count)} ${noun}${count === 1 ? "" : "s"}`;
}

// Return the words in a search box, in lower case.
function wordsIn(input) {
  return input.value.toLowerCase().split(/\s+/).filter(Boolean);
}

// Return a new element. `properties` may be just a class name. Children may be nested in arrays, and one
// that is false or empty is left out, so `condition && child` adds an optional child.
function element(tag, properties, ...children) {
  const node = document.createElement(tag);
  if (typeof properties === "string") node.className = properties;
  else Object.assign(node, properties);
  for (const child of children.flat(Infinity)) {
    if (child || child === 0) node.append(child);
  }
  return node;
}

// Return a verdict, an outcome or a severity with its symbol and colour.
function statusLabel(name) {
  return element("span", `status ${name}`, element("i", { ariaHidden: "true" }, SYMBOLS[name]), name);
}

// Return the text with what stands between backticks as code.
function withCode(text) {
  const parts = text.split("`");
  const hasStrayBacktick = parts.length % 2 === 0;
  if (hasStrayBacktick) return text;
  return parts.map((part, index) => (index % 2 ? element("code", {}, part) : part));
}

// Return the text of a word diff with its removed and added words marked.
function withChanges(text) {
  return text.split(CHANGED_WORDS).map((part, index) => {
    if (index % 2 === 0) return part;
    const tag = part.startsWith("[") ? "del" : "ins";
    return element(tag, {}, part.slice(2, -2));
  });
}

// Return a place in a file, as a link where the repository has a website.
// `where` is the number of a line, or the words for a place in a file that has no lines.
function sourceLink([path, where], label) {
  const isLine = typeof where === "number";
  const code = element("code", {}, label ?? `${path}${isLine ? ":" : ", "}${where}`);
  if (!data.browse || path.startsWith("../")) return code;
  const encodedPath = path.split("/").map(encodeURIComponent).join("/");
  const address = isLine ? data.browse.replace("{line}", where) : data.browse.replace(/#[^#]*$/, "");
  // A function, since `$` means something in a replacement string.
  const href = address.replace("{path}", () => encodedPath);
  return element("a", { href, rel: "noreferrer" }, code);
}

function addressOfRow(key) {
  return `#req=${encodeURIComponent(key)}`;
}

// Return a key, as a link where the page has a row for it.
function keyLink(key) {
  if (!requirementByKey.has(key)) return element("span", "key", `${key} `);
  return element("a", { href: addressOfRow(key), className: "key" }, key);
}

// A list that draws one page of rows at a time, which keeps 20,000 requirements quick.
class PagedList {
  // `drawRow` takes an item and the one drawn before it, if any.
  constructor(container, drawRow, pageSize = PAGE_SIZE) {
    this.drawRow = drawRow;
    this.pageSize = pageSize;
    this.items = [];
    this.description = "";
    // The positions of the first item that is drawn, and of the first after those.
    this.start = 0;
    this.end = 0;
    this.caption = element("p", { className: "showing", role: "status" });
    this.rows = element("div", {});
    this.button = element("button", { className: "more", type: "button" }, "Show more");
    this.button.onclick = () => this.showMore();
    container.append(this.caption, this.rows, this.button);
  }

  // Replace the rows by a page of these items.
  show(items, description, start = 0) {
    this.items = items;
    this.description = description;
    this.start = start;
    this.end = start;
    this.rows.replaceChildren();
    this.addRows(this.pageSize);
  }

  // Add the next page. After the last one, go back to the first.
  showMore() {
    if (this.end === this.items.length) this.show(this.items, this.description);
    else this.addRows(this.pageSize);
    this.rows.lastChild.querySelector("summary, a")?.focus();
  }

  showAll() {
    if (this.start > 0) this.show(this.items, this.description);
    if (this.end < this.items.length) this.addRows(this.items.length);
  }

  addRows(count) {
    const end = Math.min(this.end + count, this.items.length);
    const rows = [];
    for (let position = this.end; position < end; position++) {
      const previous = position > this.start ? this.items[position - 1] : undefined;
      rows.push(this.drawRow(this.items[position], previous));
    }
    this.end = end;
    this.rows.append(element("div", {}, rows));
    this.updateLabels();
  }

  updateLabels() {
    const showsAll = this.end - this.start >= this.items.length;
    const endsWithLast = this.start > 0 && this.end === this.items.length;
    this.button.hidden = showsAll;
    this.button.textContent = endsWithLast ? "Show from the start" : "Show more";
    this.caption.textContent = this.description;
    // The grid has smaller pages, of whole tables, whose numbers would mean nothing to a reader.
    if (!showsAll && this.pageSize === PAGE_SIZE) {
      this.caption.textContent += `, showing ${this.start + 1} to ${this.end}`;
    }
  }
}
