// Small parts that every view uses. Users' text reaches the page only as text nodes, never as markup.

// A word diff marks removed words as [-old-] and added ones as {+new+}.
const CHANGED_WORDS = /(\[-.*?-\]|\{\+.*?\+\})/;
// A key may have dots and colons inside it, and a sentence may put one after it.
const WORD_IN_A_REASON = /([^\s,;()]*[^\s,;().:])/;

function byId(id) {
  return document.getElementById(id);
}

function thousands(count) {
  return count.toLocaleString("en");
}

function plural(count, noun) {
  return `${thousands(count)} ${noun}${count === 1 ? "" : "s"}`;
}

// Return a function that tells whether a text has every word of a search, in any case.
function matcherFor(search) {
  const words = search.toLowerCase().split(/\s+/).filter(Boolean);
  return (text) => words.every((word) => text.toLowerCase().includes(word));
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

// Return the text with what stands between backticks as code. Where that is in doubt, they stay as they are.
function withCode(text) {
  const parts = text.split("`");
  const spans = parts.filter((_, index) => index % 2);
  if (parts.length % 2 === 0 || spans.some((span) => !span || span !== span.trim())) return text;
  return parts.map((part, index) => (index % 2 ? element("code", {}, part) : part));
}

// Return the text with each key that the page has a row for as a link.
function withLinks(text) {
  return text.split(WORD_IN_A_REASON).map((word) => (requirementsByKey().has(word) ? keyLink(word) : word));
}

function withCodeAndLinks(text) {
  return [withCode(text)].flat().map((part) => (typeof part === "string" ? withLinks(part) : part));
}

// Return the text of a word diff with its removed and added words marked.
function withChanges(text) {
  return text.split(CHANGED_WORDS).map((part, index) => {
    if (index % 2 === 0) return withLinks(part);
    const tag = part.startsWith("[") ? "del" : "ins";
    return element(tag, {}, part.slice(2, -2));
  });
}

function bullets(items) {
  if (items.length === 0) return null;
  return element("ul", {}, items.map((item) => element("li", {}, item)));
}

// Return a place in a file, as a link where the repository has a website.
// `file` is a position or a path. `where` is the number of a line, or the words for a place in a file that has no lines.
function sourceLink([file, where], label) {
  const path = general.files[file] ?? file;
  const isLine = typeof where === "number";
  const code = element("code", {}, label ?? `${path}${isLine ? ":" : ", "}${where}`);
  if (!general.browse || isOutsideRepository(path)) return code;
  const encodedPath = path.split("/").map(encodeURIComponent).join("/");
  const address = isLine ? general.browse.replace("{line}", where) : general.browse.replace(/#[^#]*$/, "");
  // A function, since `$` means something in a replacement string.
  const href = address.replace("{path}", () => encodedPath);
  return element("a", { href, rel: "noreferrer" }, code);
}

// A runner's JUnit file is seldom committed.
function isOutsideRepository(path) {
  return path.startsWith("../") || path.startsWith("…/") || path.endsWith(".xml");
}

// Return a key, as a link where the page has a row for it.
function keyLink(key) {
  if (!requirementsByKey().has(key)) return element("span", "key", key);
  return element("a", { href: addressOf({ req: key }), className: "key" }, key);
}
