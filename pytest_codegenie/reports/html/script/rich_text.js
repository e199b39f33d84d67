// A requirement's text as paragraphs, lists, tables and code. Whatever else it holds stays text.

const LIST_ITEM = /^( *)(?:[-*+•]|(\d{1,9})[.)]) +(.*)$/;
// Registers and other tools keep their own Markdown in the text.
const FENCE = /^ *(?:```+|~~~+)[^`]*$/;
const TABLE_LINE = /^ *\|.*\| *$/;
const TABLE_RULE = /^[ |:-]+$/;

// `passages` are the lines that the spec's reader knew to be code or a table.
function richText(text, passages) {
  const lines = text.split("\n");
  const known = new Map(passages.map(([kind, start, end]) => [start, { kind, end }]));
  const blocks = [];
  let start = 0;
  while (start < lines.length) {
    const { kind, end } = known.get(start) ?? guessPassage(lines, start, known);
    blocks.push(drawPassage(kind, lines.slice(start, end)));
    start = end;
  }
  return element("div", "words", blocks);
}

// Return the kind of passage that starts at a line, and the first line after it.
function guessPassage(lines, start, known) {
  const endOf = (continues) => {
    let end = start + 1;
    while (end < lines.length && !known.has(end) && continues(lines[end])) end++;
    return end;
  };
  if (FENCE.test(lines[start])) {
    const end = endOf((line) => !FENCE.test(line));
    if (FENCE.test(lines[end] ?? "") && !known.has(end)) return { kind: "fenced", end: end + 1 };
  }
  if (TABLE_LINE.test(lines[start])) return { kind: "piped", end: endOf((line) => TABLE_LINE.test(line)) };
  if (LIST_ITEM.test(lines[start])) return { kind: "list", end: endOf((line) => LIST_ITEM.test(line)) };
  return { kind: "paragraph", end: start + 1 };
}

function drawPassage(kind, lines) {
  if (kind === "code") return element("pre", {}, lines.join("\n"));
  if (kind === "fenced") return element("pre", {}, lines.slice(1, -1).join("\n"));
  if (kind === "table") return drawTable(lines.map((line) => cellsOf(line, " | ")));
  if (kind === "piped") {
    const rows = lines.filter((line) => !TABLE_RULE.test(line));
    return drawTable(rows.map((line) => cellsOf(line.trim().slice(1, -1), "|")));
  }
  if (kind === "list") return drawList(lines);
  return lines[0] && element("p", {}, withCode(lines[0]));
}

// Split a row at each bar that is not inside a code span.
function cellsOf(line, bar) {
  const cells = [];
  for (const piece of line.split(bar)) {
    const isInCode = cells.length > 0 && cells.at(-1).split("`").length % 2 === 0;
    if (isInCode) cells[cells.length - 1] += bar + piece;
    else cells.push(piece);
  }
  return cells;
}

function drawTable(rows) {
  const drawn = rows.map((cells, index) => {
    // A cell holds a bar, and which one is not known. No value may land under another's heading.
    if (cells.length > rows[0].length && rows[0].length > 1) {
      const whole = element("td", {}, withCode(cells.map((cell) => cell.trim()).join(" | ")));
      whole.colSpan = rows[0].length;
      return element("tr", {}, whole);
    }
    return element("tr", {}, cells.map((cell) => element(index === 0 ? "th" : "td", {}, withCode(cell.trim()))));
  });
  return element("div", "table", element("table", {}, drawn));
}

// Return the items as lists within lists, by their indents.
function drawList(lines) {
  const top = element("div", {});
  const open = [];
  for (const line of lines) {
    const [, indent, number, words] = line.match(LIST_ITEM);
    while (open.length > 1 && indent.length < open.at(-1).indent) open.pop();
    if (open.length === 0 || indent.length > open.at(-1).indent) {
      const list = element(number ? "ol" : "ul", {});
      (open.at(-1)?.list.lastChild ?? top).append(list);
      open.push({ list, indent: indent.length });
    }
    const item = element("li", {}, withCode(words));
    if (number) item.value = Number(number);
    item.style.listStyleType = number ? "decimal" : "disc";
    open.at(-1).list.append(item);
  }
  return top;
}
